/* Each row's moments are filtered across and kept in a ring of 11, which is then filtered down. */
#include <math.h>

#include "ssim/scales.h"

#define RADIUS CUV_SSIM_RADIUS
#define SIDE CUV_SSIM_SIDE

enum {
  MEAN_A,
  MEAN_B,
  SQUARES, /* Of both together. */
  PRODUCT,
  MOMENTS
};

static void
weigh (const double *weights, const double *const *lines, int count, double *restrict out)
{
  for (int i = 0; i < count; i++) {
    double sum = weights[RADIUS] * lines[RADIUS][i];

    for (int tap = 0; tap < RADIUS; tap++)
      sum += weights[tap] * (lines[tap][i] + lines[SIDE - 1 - tap][i]);
    out[i] = sum;
  }
}

/* The moments of `count` samples of row y, from column `first` on. */
static void
read_row (const CuvSsimPair *pair, int first, int count, int y, double *moments)
{
  const CuvPlane plane_a = pair->plane[0], plane_b = pair->plane[1];

  y = cuv_border_index (y, plane_a.height, CUV_BORDER_REFLECT);
  for (int i = 0; i < count; i++, moments += MOMENTS) {
    const int x = cuv_border_index (first + i, plane_a.width, CUV_BORDER_REFLECT);
    const double a = cuv_ssim_load (&plane_a, x, y), b = cuv_ssim_load (&plane_b, x, y);

    moments[MEAN_A] = a;
    moments[MEAN_B] = b;
    moments[SQUARES] = a * a + b * b;
    moments[PRODUCT] = a * b;
  }
}

/* The working memory of score_pair, for planes up to this one's width. */
static size_t
lines_size (const CuvPlane *plane)
{
  return sizeof (double) * MOMENTS * (plane->width + 2 * RADIUS) * (1 + SIDE);
}

/* Adds up the whole windows, or with a map all of them. */
static void
score_pair (double *line, const CuvSsimPair *pair, const CuvPlane *map, CuvSsimMeans *means)
{
  const int margin = map ? RADIUS : 0, rows = pair->plane->height + 2 * margin;
  const int columns = pair->plane->width + 2 * margin, windows = columns - 2 * RADIUS;
  const int length = MOMENTS * columns;
  const double *lines[SIDE];
  double weights[SIDE];
  CuvSsimMeans sums = { 0 };

  cuv_ssim_window (weights);
  for (int row = 0; row < rows; row++) {
    read_row (pair, -margin, columns, row - margin, line);
    for (int tap = 0; tap < SIDE; tap++)
      lines[tap] = line + MOMENTS * tap;
    weigh (weights, lines, MOMENTS * windows, line + length * (1 + row % SIDE));
    if (row < SIDE - 1)
      continue;

    for (int tap = 0; tap < SIDE; tap++)
      lines[tap] = line + length * (1 + (row + 1 + tap) % SIDE);
    weigh (weights, lines, MOMENTS * windows, line);
    for (int x = 0; x < windows; x++) {
      const double *moments = line + MOMENTS * x, a = moments[MEAN_A], b = moments[MEAN_B];
      const double luminance = (2 * a * b + pair->c1) / (a * a + b * b + pair->c1);
      const double structure = (2 * (moments[PRODUCT] - a * b) + pair->c2) /
          (moments[SQUARES] - (a * a + b * b) + pair->c2);

      sums.ssim += luminance * structure;
      sums.structure += structure;
      if (map)
        cuv_store (map, cuv_row (map, row - (SIDE - 1)), x,
            (int) lrint (luminance * structure * cuv_full_scale (map)));
    }
  }
  if (means)
    *means = (CuvSsimMeans){ sums.ssim / cuv_ssim_windows (pair->plane),
      sums.structure / cuv_ssim_windows (pair->plane) };
}

static void
halve (const CuvPlane *finer, const CuvPlane *half)
{
  for (int y = 0; y < half->height; y++)
    for (int x = 0; x < half->width; x++)
      cuv_ssim_halve_at (finer, half, x, y);
}

bool
cuv_ssim_c (
    CuvRunner *runner, bool multiscale, const CuvImage *a, const CuvImage *b, CuvSsim *scores)
{
  CuvSsimPairs pairs;
  CuvSsimMeans means[CUV_SSIM_MAX_PAIRS];
  double *lines = cuv_ssim_list (runner, lines_size (a->plane), multiscale, a, b, &pairs);

  if (!lines)
    return false;
  for (int i = 0; i < pairs.count; i++) {
    const CuvSsimPair *pair = &pairs.pair[i];

    for (int side = 0; pair->scale > 0 && side < 2; side++)
      halve (&pairs.pair[pair->finer].plane[side], &pair->plane[side]);
    score_pair (lines, pair, NULL, &means[i]);
  }
  cuv_ssim_score (&pairs, means, a->n_planes, scores);
  return true;
}

bool
cuv_ssim_map_c (CuvRunner *runner, const CuvPlane *a, const CuvPlane *b, const CuvPlane *dst)
{
  const CuvSsimPair pair = cuv_ssim_pair (a, b);
  double *lines = cuv_scratch (runner, lines_size (a));

  if (lines)
    score_pair (lines, &pair, dst, NULL);
  return lines != NULL;
}
