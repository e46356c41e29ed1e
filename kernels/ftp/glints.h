/* Copies a picture of fringes, with fitted fringes in the place of its glints. A glint is often
 * brighter than the fringes by far, and would otherwise ring through their band for many periods.
 *
 * A round fits a + p cos θ + q sin θ to the unsaturated pixels around each node, by least squares,
 * and marks the pixels that are too bright for that fit.
 *
 * 1. The first round marks saturated pixels. Overexposed or noisy fringes saturate too, but at
 *    their crests. Unless a fifth of the saturated pixels lie elsewhere, only those are marked that
 *    the noise cannot explain.
 * 2. Each further round finds a glint's halo, up to half a period from the last marks. Pixels count
 *    the less in its fit the nearer they are to those. The last round fills what it marks.
 * 3. A halo that is still bright at the end of that reach goes on. The pixels within half a period
 *    of such a place are marked too, but not filled. */
#pragma once

#include "ftp/grid.h"

CUV_BEGIN_DECLS

/* Fills in the picture's levels and flags. Samples from `white` up are saturated. */
bool cuv_fill_glints_c (
    CuvRunner *runner, const CuvPlane *luma, int white, const CuvFringePicture *picture);
bool cuv_fill_glints_cuda (
    CuvRunner *runner, const CuvPlane *luma, int white, const CuvFringePicture *picture);

/* The rest is what the two versions share. */

#define CUV_GLINT_ROUNDS 3
#define CUV_FIT_PERIODS 1.25f
/* In pixels. The square of one more fits in a byte. */
#define CUV_MAX_HALO 14

/* Weighted sums of the level l and of the carrier's cosine c and sine s. */
typedef struct {
  float weight, c, s, cc, cs, l, lc, ls, ll;
} CuvFitSums;

typedef struct {
  float weight; /* 1 for a window that counts in full. */
  float a, p, q, noise;
  float lock; /* How much the pixels keep to one phase: 0 if evenly spread, 0.64 for half a turn. */
} CuvFit;

typedef struct {
  int saturated, off_crest; /* Pixels, after the first round. */
  int any; /* Saturated pixel. */
} CuvGlintCounts;

typedef struct {
  CuvPlane luma;
  int white;
  CuvFringePicture picture;
  int round, halo;

  /* Work is skipped in the square zones that are far from any saturated pixel. */
  int zone_bits, zones_x, zones_y, zone_reach;
  CuvGlintCounts *counts;
  uint8_t *seeds, *zones; /* Whether each has such a pixel, and whether it is near one. */

  uint8_t *gaps, *distances; /* To the nearest mark: in the row, and squared in any direction. */
  CuvFitSums *columns;
  CuvFit *fits;
} CuvGlints;

/* Finds room for the arrays in the scratch memory, and clears the counts and seeds. */
bool cuv_plan_glints (CuvRunner *runner, CuvGlints *job);

CUV_INLINE bool
cuv_near_saturation (const CuvGlints *job, int x, int y)
{
  return job->zones[(y >> job->zone_bits) * job->zones_x + (x >> job->zone_bits)];
}

/* The distance of pixels that no halo reaches. */
CUV_INLINE int
cuv_beyond_halo (const CuvGlints *job)
{
  return (job->halo + 1) * (job->halo + 1);
}

CUV_INLINE void
cuv_take_level (const CuvGlints *job, int x, int y)
{
  const int i = y * job->picture.width + x,
            value = cuv_load (&job->luma, cuv_row (&job->luma, y), x);

  job->picture.levels[i] = (uint16_t) cuv_clamp (value << (16 - job->luma.depth), 0, CUV_HOLE - 1);
  job->picture.flags[i] = value >= job->white ? CUV_SATURATED : 0;
  if (value >= job->white) {
    job->counts->any = true;
    job->seeds[(y >> job->zone_bits) * job->zones_x + (x >> job->zone_bits)] = true;
  }
}

CUV_INLINE void
cuv_find_zone (const CuvGlints *job, int x, int y)
{
  const int reach = job->zone_reach;
  uint8_t near = false;

  for (int v = cuv_clamp (y - reach, 0, y); v <= y + reach && v < job->zones_y; v++)
    for (int u = cuv_clamp (x - reach, 0, x); u <= x + reach && u < job->zones_x; u++)
      near |= job->seeds[v * job->zones_x + u];
  job->zones[y * job->zones_x + x] = near;
}

CUV_INLINE void
cuv_clear_distance (const CuvGlints *job, int x, int y)
{
  job->gaps[y * job->picture.width + x] = (uint8_t) (job->halo + 1);
  job->distances[y * job->picture.width + x] = (uint8_t) cuv_beyond_halo (job);
}

/* After the first round: whether saturation is mostly not the fringes' own. */
CUV_INLINE bool
cuv_is_glinting (const CuvGlints *job)
{
  return job->counts->off_crest > job->counts->saturated / 5;
}

CUV_INLINE void
cuv_find_gap (const CuvGlints *job, int x, int y)
{
  if (!cuv_near_saturation (job, x, y))
    return;

  const int width = job->picture.width;
  const int marks = job->round == CUV_GLINT_ROUNDS ? CUV_LONG_HALO
      : job->round == 1 && cuv_is_glinting (job)   ? CUV_SUSPECT
                                                   : CUV_GLINT;
  const uint8_t *flags = job->picture.flags + y * width;
  int gap = 0;

  while (gap <= job->halo &&
      !((flags[cuv_clamp (x - gap, 0, x)] | flags[cuv_clamp (x + gap, x, width - 1)]) & marks))
    gap++;
  job->gaps[y * width + x] = (uint8_t) gap;
}

CUV_INLINE void
cuv_find_distance (const CuvGlints *job, int x, int y)
{
  if (!cuv_near_saturation (job, x, y))
    return;

  const int width = job->picture.width, last = job->picture.height - 1;
  int least = cuv_beyond_halo (job);

  for (int dy = -job->halo; dy <= job->halo; dy++) {
    const int gap = job->gaps[cuv_clamp (y + dy, 0, last) * width + x];

    least = cuv_clamp (gap * gap + dy * dy, 0, least);
  }
  job->distances[y * width + x] = (uint8_t) least;
  if (job->round == CUV_GLINT_ROUNDS && least < cuv_beyond_halo (job))
    job->picture.flags[y * width + x] |= CUV_GLINT;
}

CUV_INLINE void
cuv_fit_sums_add (CuvFitSums *into, CuvFitSums other, float weight)
{
  into->weight += weight * other.weight;
  into->c += weight * other.c;
  into->s += weight * other.s;
  into->cc += weight * other.cc;
  into->cs += weight * other.cs;
  into->l += weight * other.l;
  into->lc += weight * other.lc;
  into->ls += weight * other.ls;
  into->ll += weight * other.ll;
}

/* Around row y of the nodes. */
CUV_INLINE void
cuv_sum_fit_column (const CuvGlints *job, int x, int y)
{
  const CuvFringePicture *picture = &job->picture;
  CuvWindow window = cuv_window (picture, true, y, CUV_FIT_PERIODS);

  if (!cuv_near_saturation (job, x, cuv_clamp (y * picture->spacing, 0, window.last)))
    return;

  const CuvComplex step = cuv_carrier_at (picture, 0, 1);
  const float per_distance = 1 / (float) cuv_beyond_halo (job);
  CuvComplex wave = cuv_carrier_at (picture, x, window.at);
  CuvFitSums sums = { 0, 0, 0, 0, 0, 0, 0, 0, 0 };

  for (; window.at <= window.last; cuv_window_step (&window), wave = cuv_times (wave, step)) {
    const int i = window.at * picture->width + x;
    const float c = wave.re, s = wave.im, l = (float) picture->levels[i] * picture->unit,
                far = (float) job->distances[i] * per_distance;
    const CuvFitSums own = { 1, c, s, c * c, c * s, l, l * c, l * s, l * l };

    cuv_fit_sums_add (&sums, own,
        picture->flags[i] & CUV_SATURATED
            ? 0
            : cuv_window_weight (&window) * window.scale * (far * far) * (far * far));
  }
  job->columns[y * picture->width + x] = sums;
}

CUV_INLINE CuvFit
cuv_solve_fit (const CuvFitSums *sums)
{
  /* Where the pixels hold only a small part of a fringe, this keeps the amplitude low. */
  const float ridge = 0.01f, per_weight = 1 / sums->weight;
  const float c = sums->c * per_weight, s = sums->s * per_weight, l = sums->l * per_weight;
  const float cc = sums->cc * per_weight - c * c + ridge, cs = sums->cs * per_weight - c * s,
              ss = 1 - sums->cc * per_weight - s * s + ridge;
  const float lc = sums->lc * per_weight - l * c, ls = sums->ls * per_weight - l * s;
  const float determinant = cc * ss - cs * cs, p = (lc * ss - ls * cs) / determinant,
              q = (ls * cc - lc * cs) / determinant;
  const float variance = sums->ll * per_weight - l * l - p * lc - q * ls - ridge * (p * p + q * q);
  const CuvFit fit = { sums->weight, l - p * c - q * s, p, q, sqrtf (fmaxf (variance, 0)),
    sqrtf (c * c + s * s) };

  return fit;
}

CUV_INLINE void
cuv_fit_node (const CuvGlints *job, int x, int y)
{
  const CuvFringePicture *picture = &job->picture;
  CuvWindow window = cuv_window (picture, false, x, CUV_FIT_PERIODS);
  const int row = cuv_clamp (y * picture->spacing, 0, picture->height - 1);
  const CuvFit none = { 0, 0, 0, 0, 0, 0 };
  CuvFitSums sums = { 0, 0, 0, 0, 0, 0, 0, 0, 0 };

  /* The windows that a marked pixel needs lie wholly in those zones. */
  const bool may_be_needed =
      cuv_near_saturation (job, window.at, row) && cuv_near_saturation (job, window.last, row);
  for (; may_be_needed && window.at <= window.last; cuv_window_step (&window))
    if (cuv_near_saturation (job, window.at, row))
      cuv_fit_sums_add (&sums, job->columns[y * picture->width + window.at],
          cuv_window_weight (&window) * window.scale);
  job->fits[y * picture->nodes_x + x] = sums.weight > 1e-12f ? cuv_solve_fit (&sums) : none;
}

/* Nodes count by their weight. It is 0 if they have next to none. */
CUV_INLINE CuvFit
cuv_fit_at (const CuvGlints *job, int x, int y)
{
  const CuvNodeWeights nodes = cuv_nodes_around (&job->picture, x, y);
  CuvFit sum = { 0, 0, 0, 0, 0, 0 };

  for (int i = 0; i < 4; i++) {
    const CuvFit fit = job->fits[nodes.node[i]];
    const float weight = nodes.weight[i] * fit.weight;

    sum.weight += weight;
    sum.a += weight * fit.a;
    sum.p += weight * fit.p;
    sum.q += weight * fit.q;
    sum.noise += weight * fit.noise;
    sum.lock += weight * fit.lock;
  }

  const float scale = sum.weight > 1e-8f ? 1 / sum.weight : 0;
  const CuvFit fit = { sum.weight * scale, sum.a * scale, sum.p * scale, sum.q * scale,
    sum.noise * scale, sum.lock * scale };
  return fit;
}

/* Adds to `counts` in the first round. */
CUV_INLINE void
cuv_mark_glint (const CuvGlints *job, int x, int y, CuvGlintCounts *counts)
{
  const CuvFringePicture *picture = &job->picture;
  const int i = y * picture->width + x;

  if (!cuv_near_saturation (job, x, y) ||
      !(job->round ? job->distances[i] < cuv_beyond_halo (job) : picture->flags[i]))
    return;

  const CuvFit fit = cuv_fit_at (job, x, y);
  const CuvComplex wave = cuv_carrier_at (picture, x, y);
  const float level = fit.a + fit.p * wave.re + fit.q * wave.im,
              amplitude = sqrtf (fit.p * fit.p + fit.q * fit.q),
              excess =
                  fit.weight > 0 ? (float) picture->levels[i] * picture->unit - level : INFINITY;
  /* Where saturation itself forms the fringes, what is left of them may be flat. */
  const bool may_be_glint = fit.lock < 0.45f;
  const bool marked = job->round ? excess > 0.2f * amplitude + fit.noise
                                 : may_be_glint && excess > 0.5f * amplitude + 2.5f * fit.noise;
  const bool is_bright = excess > 0.5f * amplitude,
             at_the_end = job->distances[i] > (job->halo - 1) * (job->halo - 1);

  picture->flags[i] = (uint8_t) ((picture->flags[i] & CUV_SATURATED) | (marked ? CUV_GLINT : 0) |
      (!job->round && is_bright ? CUV_SUSPECT : 0) |
      (job->round && marked && is_bright && at_the_end && cuv_is_glinting (job) ? CUV_LONG_HALO
                                                                                : 0));
  counts->saturated += !job->round;
  counts->off_crest += !job->round && may_be_glint && excess > amplitude;
  if (marked && job->round == CUV_GLINT_ROUNDS - 1)
    picture->levels[i] = (uint16_t) (fit.weight > 0
            ? cuv_clamp ((int) rintf (level / picture->unit), 0, CUV_HOLE - 1)
            : CUV_HOLE);
}

CUV_END_DECLS
