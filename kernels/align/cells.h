/* What a cell of 8x8 samples of the reference says about a guess.
 *
 * Each cell is compared without its mean, so uneven light does not count. Its weight is one over
 * the difference that noise and a small error of the pose would explain, so the area of detail
 * counts rather than its contrast. A cell that differs far more, as a defect or a passing object
 * does, has almost no weight. */
#pragma once

#include "align/guess.h"

#define CUV_CELL_SIDE 8
#define CUV_LEAST_NOISE 1e-3f /* In code values squared. */
#define CUV_VOTE_POWER 20.0f /* Detail is what is this much stronger than noise. */

/* One Gauss-Newton step for all guesses, on one level. */
typedef struct {
  CuvLevel reference, frame;
  CuvMarks marks;
  CuvGrid grid;
  CuvRect box; /* The reference's samples that count. None is at its edge. */
  int stride, across, down; /* Of the cells. */
  CuvPoint pivot; /* The middle of the box, */
  float radius; /* and how far its corners are from there. */
  float unit; /* One over the samples' full scale. */
  float slop; /* The error of a good guess, in samples. */
  int unknowns; /* The first of x, y, angle and scale, or 0 to measure only. */
  bool scores; /* It is the last on its level. */
  bool is_fine; /* And that level is too fine for two pictures to agree by chance. */
  int guesses, keep; /* At most so many before and after. */
} CuvPass;

/* Sums over a cell. t is the reference, x and y are its slopes, and f is the frame. */
enum {
  CUV_N,
  CUV_T,
  CUV_F,
  CUV_X,
  CUV_Y,
  CUV_TT,
  CUV_TF,
  CUV_FF,
  CUV_XX,
  CUV_XY,
  CUV_YY,
  CUV_XT,
  CUV_XF,
  CUV_YT,
  CUV_YF,
  CUV_SLOPES, /* Their squares, also where the frame has ended. */
  CUV_CELL_SUMS
};

/* What is added up over the cells. */
enum {
  CUV_TERM_MATRIX, /* The lower triangle of the normal equations, by rows, */
  CUV_TERM_VECTOR = CUV_TERM_MATRIX + 10, /* and their right side. */
  CUV_TERM_CELLS = CUV_TERM_VECTOR + 4,
  CUV_TERM_LOG_NOISE,
  CUV_TERM_LOG_SPREAD,
  CUV_TERM_REFERENCE_POWER,
  CUV_TERM_FRAME_POWER,
  CUV_TERM_AGREEMENT,
  CUV_TERM_DISSENT,
  CUV_TERM_VOTES,
  CUV_TERM_DETAIL,
  CUV_TERM_SHOWN_DETAIL,
  CUV_TERM_LIT, /* The weights of the next four. */
  CUV_TERM_T,
  CUV_TERM_F,
  CUV_TERM_TT,
  CUV_TERM_FF,
  CUV_TERMS
};

/* Terms are added as integers, so their order does not show. */
#define CUV_TERM_ONE 0x1p36f

CUV_INLINE long long
cuv_fixed_term (float term)
{
  return (long long) (cuv_limit (term, -1024, 1024) * CUV_TERM_ONE);
}

/* Near enough to log2 for a geometric mean, and the same in C and CUDA. */
CUV_INLINE float
cuv_rough_log (float value)
{
  return (float) cuv_float_bits (value) * 0x1p-23f;
}

CUV_INLINE float
cuv_rough_exp (float value)
{
  return cuv_bits_float ((uint32_t) (value * 0x1p23f));
}

/* Lagrange's cubic. The linear one and Catmull and Rom's shift fine detail by 0.02 samples. */
CUV_INLINE void
cuv_cubic_weights (float u, float weights[4])
{
  const float inner = u * (u - 1) * (1.0f / 6), outer = (u + 1) * (u - 2) * 0.5f;

  weights[0] = inner * (2 - u);
  weights[1] = outer * (u - 1);
  weights[2] = outer * -u;
  weights[3] = inner * (u + 1);
}

/* The nearest position whose taps are all inside a level of at least 5x5. */
CUV_INLINE CuvPoint
cuv_inside (const CuvLevel *level, CuvPoint at)
{
  return cuv_point (cuv_limit (at.x, 1, (float) (level->width - 3)),
      cuv_limit (at.y, 1, (float) (level->height - 3)));
}

CUV_INLINE float
cuv_cubic_sample (const CuvLevel *level, CuvPoint at)
{
  const int x = (int) at.x, y = (int) at.y;
  const float *row = level->data + (y - 1) * level->width + x - 1;
  float across[4], down[4], columns[4] = { 0 };

  cuv_cubic_weights (at.x - (float) x, across);
  cuv_cubic_weights (at.y - (float) y, down);
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++)
      columns[i] += down[j] * row[j * level->width + i];
  return across[0] * columns[0] + across[1] * columns[1] +
      (across[2] * columns[2] + across[3] * columns[3]);
}

typedef struct {
  int x, y; /* Its first sample in the reference. */
  CuvPoint start, right, down; /* That sample in the frame, and the steps from there. */
  float t, f; /* Taken off the samples, so that floats can hold the sums of their squares. */
} CuvCell;

CUV_INLINE CuvCell
cuv_place_cell (const CuvPass *pass, const CuvGuess *guess, int index)
{
  const int x = pass->box.x + index % pass->across * pass->stride,
            y = pass->box.y + index / pass->across * pass->stride;
  const CuvGrid *grid = &pass->grid;
  const CuvPoint turn = guess->turn,
                 from = cuv_point ((float) x - grid->centre.x, (float) y - grid->centre.y);
  const float shape = grid->per_unit.y / grid->per_unit.x;
  const CuvPoint right = cuv_point (turn.x, turn.y * shape),
                 down = cuv_point (-turn.y / shape, turn.x),
                 centre = cuv_sample_of (grid, guess->shift);
  const CuvPoint start = cuv_point (centre.x + (from.x * right.x + from.y * down.x),
      centre.y + (from.x * right.y + from.y * down.y));
  const CuvPoint near = cuv_inside (&pass->frame, start);
  const CuvCell cell = { x, y, start, right, down,
    pass->reference.data[y * pass->reference.width + x],
    pass->frame.data[(int) near.y * pass->frame.width + (int) near.x] };

  return cell;
}

/* The sums over one column of a cell. */
CUV_INLINE void
cuv_sum_column (const CuvPass *pass, const CuvCell *cell, int column, float sums[CUV_CELL_SUMS])
{
  const int right = pass->box.x + pass->box.width, bottom = pass->box.y + pass->box.height,
            pitch = pass->reference.width;
  const float *samples = pass->reference.data + cuv_clamp (cell->x + column, 0, right - 1);

  for (int i = 0; i < CUV_CELL_SUMS; i++)
    sums[i] = 0;
  /* Without branches, so that the loads of all rows can be in flight together. */
  for (int row = 0; row < CUV_CELL_SIDE; row++) {
    const CuvPoint at =
        cuv_point (cell->start.x + (float) column * cell->right.x + (float) row * cell->down.x,
            cell->start.y + (float) column * cell->right.y + (float) row * cell->down.y);
    const CuvPoint inside = cuv_inside (&pass->frame, at);
    const float *own = samples + cuv_clamp (cell->y + row, 0, bottom - 1) * pitch;
    const float counts = cell->x + column < right && cell->y + row < bottom ? 1 : 0,
                n = inside.x == at.x && inside.y == at.y ? counts : 0;
    const float slope_x = 0.5f * (own[1] - own[-1]), slope_y = 0.5f * (own[pitch] - own[-pitch]);
    const float t = n * (*own - cell->t),
                f = n * (cuv_cubic_sample (&pass->frame, inside) - cell->f), x = n * slope_x,
                y = n * slope_y;
    /* Those slopes are too low for the finest detail, so steps would overshoot without these. */
    const float bend_x = n * 0.4f * (own[1] + own[-1] - 2 * *own),
                bend_y = n * 0.4f * (own[pitch] + own[-pitch] - 2 * *own);
    const float terms[CUV_CELL_SUMS] = { n, t, f, x, y, t * t, t * f, f * f,
      x * x + bend_x * bend_x, x * y, y * y + bend_y * bend_y, x * t, x * f, y * t, y * f,
      counts * (slope_x * slope_x + slope_y * slope_y) };

    for (int i = 0; i < CUV_CELL_SUMS; i++)
      sums[i] += terms[i];
  }
}

/* From 1 down to 0, as the squared difference outgrows what is expected. */
CUV_INLINE float
cuv_trust (float found, float expected)
{
  const float ratio = found / expected;

  return 1 / (1 + ratio * ratio);
}

/* No sensor leaves more than this on a level. A greater difference is another picture. */
CUV_INLINE float
cuv_most_noise (const CuvPass *pass)
{
  return 8e-5f / (pass->unit * pass->unit);
}

/* From 0 for noise up to 1 for detail of any strength. */
CUV_INLINE float
cuv_vote (float power, float noise)
{
  const float share = power / (power + CUV_VOTE_POWER * (noise + CUV_LEAST_NOISE));

  return share * share;
}

/* The normal equations of a shift at z, in x, y, angle and scale. */
CUV_INLINE void
cuv_equation_terms (float xx, float xy, float yy, CuvPoint error, CuvPoint z, float *terms)
{
  const CuvPoint moves[] = { { 1, 0 }, { 0, 1 }, { -z.y, z.x }, { z.x, z.y } };

  for (int i = 0; i < 4; i++) {
    const CuvPoint pull = { xx * moves[i].x + xy * moves[i].y, xy * moves[i].x + yy * moves[i].y };

    for (int j = 0; j <= i; j++)
      terms[CUV_TERM_MATRIX + i * (i + 1) / 2 + j] = pull.x * moves[j].x + pull.y * moves[j].y;
    terms[CUV_TERM_VECTOR + i] = error.x * moves[i].x + error.y * moves[i].y;
  }
}

/* t and f are the cell's means, and tt and ff its variances. */
CUV_INLINE void
cuv_brightness_terms (
    const CuvPass *pass, const CuvGuess *guess, float trust, const float moments[4], float *terms)
{
  const float t = moments[0] - guess->reference_mean, f = moments[1] - guess->frame_mean;
  const float error = (t - guess->gain * f) * (t - guess->gain * f);
  const float weight = trust * cuv_trust (error, guess->spread), unit = pass->unit;

  terms[CUV_TERM_LOG_SPREAD] = cuv_rough_log (error + CUV_LEAST_NOISE);
  terms[CUV_TERM_LIT] = weight;
  terms[CUV_TERM_T] = weight * t * unit;
  terms[CUV_TERM_F] = weight * f * unit;
  /* Interpolation weakens fine detail, so that counts only where the means are all alike. */
  terms[CUV_TERM_TT] = weight * (t * t + moments[2] / 32) * unit * unit;
  terms[CUV_TERM_FF] = weight * (f * f + moments[3] / 32) * unit * unit;
}

/* `noise` is that of the best guess. */
CUV_INLINE void
cuv_cell_terms (const CuvPass *pass, const CuvGuess *guess, float noise, const CuvCell *cell,
    const float sums[CUV_CELL_SUMS], float terms[CUV_TERMS])
{
  const float area = CUV_CELL_SIDE * CUV_CELL_SIDE, middle = (CUV_CELL_SIDE - 1) / 2.0f;
  const CuvPoint z =
      cuv_position_of (&pass->grid, (float) cell->x + middle, (float) cell->y + middle);
  const float n = sums[CUV_N], unmarked = cuv_unmarked (&pass->marks, z),
              size = unmarked * n / area;

  for (int i = 0; i < CUV_TERMS; i++)
    terms[i] = 0;
  terms[CUV_TERM_DETAIL] = unmarked * cuv_vote (sums[CUV_SLOPES] / area, noise);
  terms[CUV_TERM_SHOWN_DETAIL] = terms[CUV_TERM_DETAIL] * n / area;
  if (n < area / 4)
    return;

  const float each = 1 / n, c = guess->contrast;
  const float t = sums[CUV_T] * each, f = sums[CUV_F] * each, x = sums[CUV_X] * each,
              y = sums[CUV_Y] * each;
  const float tt = fabsf (sums[CUV_TT] * each - t * t), ff = fabsf (sums[CUV_FF] * each - f * f),
              tf = sums[CUV_TF] * each - t * f;
  const float xx = fabsf (sums[CUV_XX] * each - x * x), yy = fabsf (sums[CUV_YY] * each - y * y),
              xy = sums[CUV_XY] * each - x * y;
  const float power = tt + c * c * ff, error = fabsf (power - 2 * c * tf);
  const float expected = guess->noise + CUV_LEAST_NOISE + pass->slop * pass->slop * (xx + yy);
  const float trust = size * cuv_trust (error, 2 * expected), weight = trust / expected;

  /* The unknowns are in the heights of a sample. */
  const float wide = pass->grid.per_unit.x / pass->grid.per_unit.y;
  const float xr = c * (sums[CUV_XF] * each - x * f) - (sums[CUV_XT] * each - x * t),
              yr = c * (sums[CUV_YF] * each - y * f) - (sums[CUV_YT] * each - y * t);
  cuv_equation_terms (weight * xx * wide * wide, weight * xy * wide, weight * yy,
      cuv_point (weight * xr * wide, weight * yr),
      cuv_point ((z.x - pass->pivot.x) / pass->radius, (z.y - pass->pivot.y) / pass->radius),
      terms);

  const float moments[] = { cell->t + t, cell->f + f, tt, ff };
  cuv_brightness_terms (pass, guess, pass->unknowns ? trust : size, moments, terms);

  const float vote = size * cuv_vote (power, noise), share = 1 / (power + CUV_LEAST_NOISE);
  terms[CUV_TERM_VOTES] = vote;
  /* Strong detail has no noise to excuse it. Other words on the same lines of text agree by half.
   */
  const float agreement = (power - error) * share,
              strength = power / (power + CUV_VOTE_POWER * cuv_most_noise (pass));
  terms[CUV_TERM_AGREEMENT] = vote * agreement * (1 - strength * (1 - fabsf (agreement)));
  terms[CUV_TERM_DISSENT] = vote * strength * cuv_limit (1 - agreement, 0, 1);
  terms[CUV_TERM_REFERENCE_POWER] = vote * trust * tt * share;
  terms[CUV_TERM_FRAME_POWER] = vote * trust * c * c * ff * share;

  /* Black bars and burnt-out areas say nothing of the noise. */
  const float noisy = power > CUV_LEAST_NOISE ? size : 1e-3f * size;
  terms[CUV_TERM_CELLS] = noisy;
  terms[CUV_TERM_LOG_NOISE] = noisy * cuv_rough_log (error + CUV_LEAST_NOISE);
  terms[CUV_TERM_LOG_SPREAD] *= noisy;
}
