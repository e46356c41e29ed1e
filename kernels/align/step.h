/* From the totals over all cells to better guesses, and then to fewer. */
#pragma once

#include "align/cells.h"

#define CUV_MAX_ALIGN_GAIN 16.0f
#define CUV_LEAST_OVERLAP 0.3f /* With less, the score falls. */
#define CUV_POOR_SCORE 0.4f /* A guess with less than this share of another's score is out. */
#define CUV_POOR_FIT 1e30f
#define CUV_RIVAL_MISFIT 2.0f /* A pose is ambiguous if another fits within this factor. */

/* Solves for the first `count` unknowns. One that the picture leaves open, as stripes do, stays 0.
 */
CUV_INLINE void
cuv_solve_step (const float totals[CUV_TERMS], int count, float step[4])
{
  const float damping = 1e-4f * (totals[CUV_TERM_MATRIX] + totals[CUV_TERM_MATRIX + 2]) + 1e-6f;
  float rows[4][5];

  for (int i = 0; i < 4; i++) {
    for (int j = 0; j <= i; j++)
      rows[i][j] = rows[j][i] = i < count ? totals[CUV_TERM_MATRIX + i * (i + 1) / 2 + j] : 0;
    rows[i][i] += damping;
    rows[i][4] = i < count ? totals[CUV_TERM_VECTOR + i] : 0;
  }
  for (int i = 0; i < 4; i++) {
    const float inverse = 1 / rows[i][i];

    for (int k = 0; k < 5; k++)
      rows[i][k] *= inverse;
    for (int j = 0; j < 4; j++) {
      const float factor = j == i ? 0 : rows[j][i];

      for (int k = 0; k < 5; k++)
        rows[j][k] -= factor * rows[i][k];
    }
  }
  for (int i = 0; i < 4; i++)
    step[i] = cuv_limit (rows[i][4], -2, 2);
}

CUV_INLINE void
cuv_move_guess (const CuvPass *pass, const float totals[CUV_TERMS], CuvGuess *guess)
{
  const float length = 1 / pass->grid.per_unit.y, per_radius = length / pass->radius;
  float step[4];

  cuv_solve_step (totals, pass->unknowns, step);

  const CuvPoint pivot = cuv_move_point (guess->shift, guess->turn,
      cuv_point (pass->pivot.x - step[0] * length, pass->pivot.y - step[1] * length));
  const CuvPoint turn = cuv_move_point (
      cuv_point (0, 0), guess->turn, cuv_point (1 - step[3] * per_radius, -step[2] * per_radius));
  const float scale = sqrtf (turn.x * turn.x + turn.y * turn.y) + 1e-20f,
              wanted = pass->unknowns == 4 ? cuv_limit (scale, 0.25f, 4) : 1;

  guess->turn = cuv_point (turn.x * (wanted / scale), turn.y * (wanted / scale));
  guess->shift = cuv_move_point (pivot, guess->turn, cuv_point (-pass->pivot.x, -pass->pivot.y));
}

CUV_INLINE float
cuv_gain_for (float reference_power, float frame_power, float before)
{
  return cuv_limit (
      before * sqrtf ((fabsf (reference_power) + 1e-12f) / (fabsf (frame_power) + 1e-12f)),
      1 / CUV_MAX_ALIGN_GAIN, CUV_MAX_ALIGN_GAIN);
}

CUV_INLINE void
cuv_fit_brightness (const CuvPass *pass, const float totals[CUV_TERMS], CuvGuess *guess)
{
  const float each = 1 / (totals[CUV_TERM_LIT] + 1e-9f), unit = pass->unit;
  const float t = totals[CUV_TERM_T] * each, f = totals[CUV_TERM_F] * each;
  const float variance = fabsf (totals[CUV_TERM_TT] * each - t * t);

  guess->reference_mean += t / unit;
  guess->frame_mean += f / unit;
  guess->variance = variance / (unit * unit);
  guess->gain = cuv_gain_for (variance, totals[CUV_TERM_FF] * each - f * f, 1);
  /* The second part keeps an object in the fit when a plain ground fits far better. */
  guess->spread = 30 * cuv_rough_exp (totals[CUV_TERM_LOG_SPREAD] / totals[CUV_TERM_CELLS]) +
      0.01f * guess->variance;
}

CUV_INLINE void
cuv_update_guess (const CuvPass *pass, const float totals[CUV_TERMS], CuvGuess *guess)
{
  guess->overlap = totals[CUV_TERM_SHOWN_DETAIL] / (totals[CUV_TERM_DETAIL] + 1e-6f);
  /* A small overlap, or a few cells of detail, can agree by chance. */
  guess->score = cuv_limit (guess->overlap / CUV_LEAST_OVERLAP, 0, 1) * totals[CUV_TERM_AGREEMENT] /
      (totals[CUV_TERM_VOTES] > 1 ? totals[CUV_TERM_VOTES] : 1);
  if (pass->is_fine && guess->score > guess->best_score)
    guess->best_score = guess->score;
  guess->dissent = totals[CUV_TERM_DISSENT] / (totals[CUV_TERM_VOTES] + 1e-6f);
  guess->votes = totals[CUV_TERM_VOTES] / (float) (pass->across * pass->down);
  if (totals[CUV_TERM_CELLS] <= 0) {
    guess->noise = 1e12f;
    return;
  }
  guess->noise = cuv_rough_exp (totals[CUV_TERM_LOG_NOISE] / totals[CUV_TERM_CELLS]);
  guess->contrast = cuv_gain_for (
      totals[CUV_TERM_REFERENCE_POWER], totals[CUV_TERM_FRAME_POWER], guess->contrast);
  cuv_fit_brightness (pass, totals, guess);
  if (pass->unknowns)
    cuv_move_guess (pass, totals, guess);
}

/* The noise tells the right period of a pattern from a wrong one that hides a defect. Of poses that
 * fit alike, as on a chessboard, the one that hides least wins. */
CUV_INLINE float
cuv_misfit (const CuvGuesses *all, int own)
{
  const CuvGuess *guess = &all->guess[own];
  bool is_poor = false;

  for (int i = 0; i < all->count; i++)
    is_poor |= all->guess[i].score > 0 && guess->score < CUV_POOR_SCORE * all->guess[i].score;
  return is_poor ? CUV_POOR_FIT : (1.01f - guess->score) * guess->noise * (2 - guess->overlap);
}

CUV_INLINE bool
cuv_same_pose (const CuvPass *pass, const CuvGuess *a, const CuvGuess *b)
{
  const CuvPoint turn = cuv_point (a->turn.x - b->turn.x, a->turn.y - b->turn.y);
  const CuvPoint shift = cuv_move_point (
      cuv_point (a->shift.x - b->shift.x, a->shift.y - b->shift.y), turn, pass->pivot);

  return (fabsf (shift.x) + fabsf (shift.y) + (fabsf (turn.x) + fabsf (turn.y)) * pass->radius) *
      pass->grid.per_unit.y <
      0.5f;
}

CUV_INLINE bool
cuv_is_better (const CuvGuesses *all, int a, int b)
{
  const float first = all->guess[a].misfit, second = all->guess[b].misfit;

  return first < second || (first == second && a < b);
}

/* Whether a guess has met a better one, or is far worse than one. */
CUV_INLINE bool
cuv_is_beaten (const CuvPass *pass, const CuvGuesses *all, int own)
{
  bool beaten = false;

  for (int i = 0; i < all->count; i++)
    beaten |= cuv_is_better (all, i, own) &&
        (cuv_same_pose (pass, &all->guess[i], &all->guess[own]) ||
            all->guess[own].misfit == CUV_POOR_FIT);
  return beaten;
}

/* The place of a guess among those in a mask. */
CUV_INLINE int
cuv_rank_guess (const CuvGuesses *all, unsigned left, int own)
{
  int rank = 0;

  for (int i = 0; i < all->count; i++)
    rank += (left >> i & 1) && cuv_is_better (all, i, own);
  return rank;
}

/* After a pass that chooses, the first `count` guesses are in order. */
CUV_INLINE void
cuv_end_pass (const CuvPass *pass, CuvGuesses *all, int count)
{
  if (pass->keep == 1 && count > 1)
    all->ambiguous = all->guess[1].misfit < CUV_RIVAL_MISFIT * all->guess[0].misfit;
  all->count = count < pass->keep ? count : pass->keep;
  all->noise = cuv_most_noise (pass);
  for (int i = 0; i < all->count; i++)
    all->noise = all->guess[i].noise < all->noise ? all->guess[i].noise : all->noise;

  /* A finer level overrules a coarser one, as far as it shows more than noise. */
  const float votes = all->guess[0].votes, before = pass->guesses > 1 ? 1e-9f : 0.02f;
  if (pass->keep == 1 && pass->scores)
    all->score = (before * all->score + votes * all->guess[0].score * (1 - all->guess[0].dissent)) /
        (before + votes);
}
