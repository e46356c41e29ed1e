/* One output row at a time, as weighted sums of whole rows. */
#include "convolve/convolve.h"

#include <math.h>
#include <string.h>

#include "copy/copy.h"

/* Adds weight times row y of the plane, which may lie outside it, to line. */
static void
add_row (const CuvConvolve *params, const CuvPlane *src, int y, double weight, double *line)
{
  const int from = cuv_border_index (y, src->height, params->border), count = cuv_row_bytes (src);

  if (from < 0)
    return;
  const uint8_t *row = cuv_row (src, from);
  for (int x = 0; x < count; x++)
    line[x] += weight * row[x];
}

static void
fill_border (const CuvConvolve *params, const CuvPlane *src, int first, int count, double *line)
{
  for (int x = first; x < first + count; x++) {
    const int from = cuv_border_index (x, src->width, params->border);

    for (int c = 0; c < src->channels; c++)
      line[x * src->channels + c] = from < 0 ? 0 : line[from * src->channels + c];
  }
}

/* Adds line, filtered with one row of weights, to sums. line has room for its borders. */
static void
add_filtered (const CuvConvolve *params, const CuvPlane *src, const double *weights, double *line,
    double *sums)
{
  const int count = cuv_row_bytes (src);

  fill_border (params, src, -params->anchor_x, params->anchor_x, line);
  fill_border (params, src, src->width, params->width - 1 - params->anchor_x, line);
  for (int i = 0; i < params->width; i++) {
    const double weight = weights[i], *taps = line + (i - params->anchor_x) * src->channels;

    if (weight != 0)
      for (int x = 0; x < count; x++)
        sums[x] += weight * taps[x];
  }
}

static void
sum_row (const CuvConvolve *params, const CuvPlane *src, int y, double *line, double *sums)
{
  const size_t size = cuv_row_bytes (src) * sizeof (double);
  const int top = y - params->anchor_y;

  memset (sums, 0, size);
  if (params->weights) {
    for (int j = 0; j < params->height; j++) {
      memset (line, 0, size);
      add_row (params, src, top + j, 1, line);
      add_filtered (params, src, params->weights + j * params->width, line, sums);
    }
  } else {
    memset (line, 0, size);
    for (int j = 0; j < params->height; j++)
      add_row (params, src, top + j, params->down[j], line);
    add_filtered (params, src, params->across, line, sums);
  }
}

static uint8_t
finish (const CuvConvolve *params, double sum)
{
  const double value = sum / params->divisor;

  return (uint8_t) cuv_clamp (
      (int) lrint ((params->absolute ? fabs (value) : value) + params->bias), 0, 255);
}

bool
cuv_convolve_c (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst)
{
  const int n_planes = cuv_pass_chroma (params->chroma, src, dst);

  for (int i = 0; i < n_planes; i++) {
    const CuvPlane *plane = &src->plane[i];
    const int count = cuv_row_bytes (plane), border = params->width * plane->channels;
    double *sums = cuv_scratch_c (runner, 2 * sizeof (double) * (count + border));

    if (!sums)
      return false;
    for (int y = 0; y < plane->height; y++) {
      uint8_t *out = cuv_row (&dst->plane[i], y);

      sum_row (params, plane, y, sums + count + border, sums);
      for (int x = 0; x < count; x++)
        out[x] = finish (params, sums[x]);
    }
  }
  return true;
}
