/* The coarse search, on one small level. The reference's detail is turned and scaled to a number of
 * views, and each view is compared with the frame's detail at every shift.
 *
 * Detail is the difference from a higher level, so uneven light does not count. Its size is
 * limited, so a few strong edges do not outvote the rest of the picture. */
#pragma once

#include "align/guess.h"

CUV_BEGIN_DECLS

#define CUV_DETAIL_RUN 16 /* Rows of detail are multiples of this. */
#define CUV_RIVAL_SCORE 0.6f /* A peak below this share of the best is not refined. */

typedef struct {
  CuvPoint turn;
  int x, y; /* Its first sample on the frame's grid, before any shift. x is a multiple of 4. */
} CuvView;

typedef struct {
  CuvLevel fine, coarse;
  CuvPoint first, last; /* The corners of the part that counts, in samples of `fine`. */
  CuvMarks marks;
} CuvDetailSource;

/* In the runner's counters. Index 0 is the frame, and 1 the reference. */
typedef struct {
  unsigned long long size[2], count[2];
  unsigned peaks, ticket;
} CuvSearchTotals;

typedef struct {
  CuvDetailSource source[2];
  CuvGrid grid, coarse_grid;
  const CuvView *views;
  int angles, scales;
  int width, height; /* Of a view. */
  CuvRect field; /* The part of the frame's grid that any view reaches. x is a multiple of 4. */
  CuvRect shifts; /* x and width are multiples of 4. */

  /* The field's samples, and then each view's. */
  float *raw;
  int8_t *detail, *size;
  float *scores; /* For each view and shift. */
  unsigned long long *peaks; /* With room for half of the scores, and one more. */
  CuvGuesses *guesses;
  bool adds; /* To the guesses that are there. The first new one is that nothing has moved. */
  int most; /* The number of guesses afterwards, at most. */
} CuvSearch;

bool cuv_search_c (CuvRunner *runner, const CuvSearch *job);
bool cuv_search_cuda (CuvRunner *runner, const CuvSearch *job);

CUV_INLINE int
cuv_field_samples (const CuvSearch *job)
{
  return job->field.width * job->field.height;
}

CUV_INLINE int
cuv_detail_samples (const CuvSearch *job)
{
  return cuv_field_samples (job) + job->angles * job->scales * job->width * job->height;
}

CUV_INLINE int
cuv_score_count (const CuvSearch *job)
{
  return job->angles * job->scales * job->shifts.width * job->shifts.height;
}

/* By a quadratic B-spline, which blurs alike wherever the position lies between the samples. */
CUV_INLINE float
cuv_smooth_sample (const CuvLevel *level, CuvPoint at)
{
  const float x = floorf (at.x + 0.5f), y = floorf (at.y + 0.5f), u = at.x - x, v = at.y - y;
  const float across[] = { (0.5f - u) * (0.5f - u), 1.5f - 2 * u * u, (0.5f + u) * (0.5f + u) },
              down[] = { (0.5f - v) * (0.5f - v), 1.5f - 2 * v * v, (0.5f + v) * (0.5f + v) };
  float sum = 0;

  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++)
      sum += across[i] * down[j] *
          level->data[cuv_clamp ((int) y + j - 1, 0, level->height - 1) * level->width +
              cuv_clamp ((int) x + i - 1, 0, level->width - 1)];
  return sum * 0.25f;
}

/* Writes raw[i]. Returns its size in 256ths, or -1 outside the picture. */
CUV_INLINE int
cuv_find_detail (const CuvSearch *job, int i)
{
  const int in_views = i - cuv_field_samples (job);
  const CuvDetailSource *source = &job->source[in_views >= 0];
  CuvPoint z;

  if (in_views < 0) {
    const int x = job->field.x + i % job->field.width, y = job->field.y + i / job->field.width;

    z = cuv_position_of (&job->grid, (float) x, (float) y);
  } else {
    const CuvView view = job->views[in_views / (job->width * job->height)];
    const int x = view.x + in_views % job->width, y = view.y + in_views / job->width % job->height;
    const float square = view.turn.x * view.turn.x + view.turn.y * view.turn.y;

    z = cuv_move_point (cuv_point (0, 0), cuv_point (view.turn.x / square, -view.turn.y / square),
        cuv_position_of (&job->grid, (float) x, (float) y));
  }

  const CuvPoint at = cuv_sample_of (&job->grid, z);
  job->raw[i] = 0;
  if (at.x < source->first.x || at.x > source->last.x || at.y < source->first.y ||
      at.y > source->last.y)
    return -1;

  const float raw = cuv_unmarked (&source->marks, z) *
      (cuv_smooth_sample (&source->fine, at) -
          cuv_smooth_sample (&source->coarse, cuv_sample_of (&job->coarse_grid, z)));
  job->raw[i] = raw;
  return (int) (256 * fabsf (raw));
}

CUV_INLINE void
cuv_limit_detail (const CuvSearch *job, const CuvSearchTotals *totals, int i)
{
  const int kind = i >= cuv_field_samples (job);
  const float usual = (float) (totals->size[kind] + totals->count[kind] + 1) /
      (float) (256 * (totals->count[kind] + 1));
  const float raw = job->raw[i];
  const int detail = (int) (127 * raw / sqrtf (raw * raw + usual * usual));

  job->detail[i] = (int8_t) detail;
  job->size[i] = (int8_t) (detail < 0 ? -detail : detail);
}

/* Where the samples of a view start, and those of the field under it at a shift's index. */

CUV_INLINE int
cuv_view_start (const CuvSearch *job, int view)
{
  return cuv_field_samples (job) + view * job->width * job->height;
}

CUV_INLINE int
cuv_field_start (const CuvSearch *job, int view, int x, int y)
{
  return (job->views[view].y + job->shifts.y + y - job->field.y) * job->field.width +
      job->views[view].x + job->shifts.x + x - job->field.x;
}

/* From the sums of the products of detail and of its sizes, and of the view's squares. The last
 * keeps a small overlap from scoring high by chance. */
CUV_INLINE float
cuv_search_score (int products, int sizes, int squares)
{
  return (float) products / ((float) sizes + 0.15f * (float) squares + 1);
}

/* Higher for a higher score, and then for a lower index. 0 unless the score is positive. */
CUV_INLINE unsigned long long
cuv_score_key (const CuvSearch *job, int i)
{
  const float score = job->scores[i];

  return score > 0 ? (unsigned long long) cuv_float_bits (score) << 32 | ~(uint32_t) i : 0;
}

/* The key of a score that is above all its neighbours, or 0. */
CUV_INLINE unsigned long long
cuv_peak_key (const CuvSearch *job, int i)
{
  const int across = job->shifts.width, down = job->shifts.height, area = across * down;
  const int x = i % across, y = i / across % down, angle = i / area % job->angles,
            scale = i / area / job->angles;
  const unsigned long long key = cuv_score_key (job, i);

  /* Its own view comes first, because that rules out most. */
  for (int n = 4; key && n < 4 + 9; n++) {
    const int a = angle + n % 3 - 1, s = scale + n / 3 % 3 - 1;
    bool beaten = false;

    if (a < 0 || a >= job->angles || s < 0 || s >= job->scales)
      continue;
    for (int m = 0; m < 9; m++)
      beaten |= cuv_score_key (job,
                    (s * job->angles + a) * area + cuv_clamp (y + m / 3 - 1, 0, down - 1) * across +
                        cuv_clamp (x + m % 3 - 1, 0, across - 1)) > key;
    if (beaten)
      return 0;
  }
  return key;
}

CUV_INLINE bool
cuv_is_rival (unsigned long long key, unsigned long long best)
{
  return key &&
      cuv_bits_float ((uint32_t) (key >> 32)) >=
      CUV_RIVAL_SCORE * cuv_bits_float ((uint32_t) (best >> 32));
}

/* The guess for a peak. That for a key of 0 is that nothing has moved. */
CUV_INLINE CuvGuess
cuv_guess_at (const CuvSearch *job, unsigned long long key)
{
  const int i = (int) ~(uint32_t) key, across = job->shifts.width, down = job->shifts.height;
  CuvGuess guess = { { 0, 0 }, { 1, 0 }, 1, 0, 0, 0, 1, 1e12f, 0, 0, 0, 0, 0, 0, 0 };

  if (key) {
    const int x = job->shifts.x + i % across, y = job->shifts.y + i / across % down;

    guess.shift = cuv_point ((float) x / job->grid.per_unit.x, (float) y / job->grid.per_unit.y);
    guess.turn = job->views[i / (across * down)].turn;
  }
  return guess;
}

/* Call this when the guesses from peaks are in place, after those that there were and one more. */
CUV_INLINE void
cuv_end_search (const CuvSearch *job, int before, int count)
{
  job->guesses->guess[before] = cuv_guess_at (job, 0);
  job->guesses->count = count;
  job->guesses->ambiguous = 0;
  job->guesses->noise = job->guesses->score = 0;
}

CUV_END_DECLS
