/* One row of one channel at a time, as weighted sums of whole rows. */
#include "convolve/convolve.h"

#include <string.h>

#include "convolve/choice.h"
#include "convolve/fourier.h"
#include "copy/copy.h"

typedef struct {
  const CuvConvolve *params;
  CuvPlane src;
  double *line; /* Has room for its borders. */
} Channel;

/* Adds weight times row y, which may lie outside the plane, to the line. */
static void
add_row (const Channel *channel, int y, double weight)
{
  const CuvPlane src = channel->src;
  const int from = cuv_border_index (y, src.height, channel->params->border);

  for (int x = 0; from >= 0 && x < src.width; x++)
    channel->line[x] += weight * cuv_load (&src, cuv_row (&src, from), x);
}

static void
fill_border (const Channel *channel, int first, int count)
{
  for (int x = first; x < first + count; x++) {
    const int from = cuv_border_index (x, channel->src.width, channel->params->border);

    channel->line[x] = from < 0 ? 0 : channel->line[from];
  }
}

/* Scaling the weights and the divisor by a power of two changes no digit, and keeps the sums in
 * range. */
static double
scaled (const CuvConvolve *params, double value)
{
  return ldexp (value, -ilogb (params->divisor));
}

/* Adds the line, filtered with one row of weights, to sums, and clears it. */
static void
flush_line (const Channel *channel, const double *weights, double *sums)
{
  const CuvConvolve *params = channel->params;
  const int width = channel->src.width;

  fill_border (channel, -params->anchor_x, params->anchor_x);
  fill_border (channel, width, params->width - 1 - params->anchor_x);
  for (int i = 0; i < params->width; i++) {
    const double weight = scaled (params, weights[i]), *taps = channel->line + i - params->anchor_x;

    if (weight != 0)
      for (int x = 0; x < width; x++)
        sums[x] += weight * taps[x];
  }
  memset (channel->line, 0, width * sizeof (double));
}

static void
add_direct (const Channel *channel, int top, bool transposed, double *sums)
{
  const CuvConvolve *params = channel->params;
  double weights[CUV_CONVOLVE_MAX_SIZE] = { 0 };

  for (int j = 0; j < params->height; j++) {
    for (int i = 0; i < params->width; i++)
      weights[i] = cuv_convolve_weight (params, transposed ? j : i, transposed ? i : j);
    add_row (channel, top + j, 1);
    flush_line (channel, weights, sums);
  }
}

static void
add_separable (const Channel *channel, int top, double *sums)
{
  const CuvConvolve *params = channel->params;
  double middle[CUV_CONVOLVE_MAX_SIZE] = { 0 };

  for (int j = 0; j < params->height; j++)
    add_row (channel, top + j, params->down[j]);
  flush_line (channel, params->across, sums);

  if (params->middle != 0) {
    middle[params->width / 2] = params->middle;
    add_row (channel, top + params->height / 2, 1);
    flush_line (channel, middle, sums);
  }
}

/* `sums` has room for two rows. */
static void
filter_row (const Channel *channel, CuvMethod method, int y, CuvPlane dst, double *sums)
{
  const CuvConvolve *params = channel->params;
  const double full = cuv_full_scale (&dst), divisor = scaled (params, params->divisor);
  double *second = sums + dst.width;

  memset (sums, 0, 2 * sizeof (double) * dst.width);
  if (method == CUV_METHOD_SEPARABLE)
    add_separable (channel, y - params->anchor_y, sums);
  else
    add_direct (channel, y - params->anchor_y, false, sums);
  if (params->gradient)
    add_direct (channel, y - params->anchor_y, true, second);

  for (int x = 0; x < dst.width; x++) {
    const double sum =
        params->gradient ? sqrt (sums[x] * sums[x] + second[x] * second[x]) : sums[x];
    const double ratio = sum / divisor;
    const double value = (params->absolute ? fabs (ratio) : ratio) + params->bias;

    cuv_store (&dst, cuv_row (&dst, y), x,
        (int) lrint (value < 0 ? 0
                : value > full ? full
                               : value));
  }
}

bool
cuv_convolve_c (CuvRunner *runner, CuvConvolveState *state, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst)
{
  const CuvMethod method = cuv_convolve_method (params, src->plane, false);

  if (method == CUV_METHOD_FFT)
    return cuv_convolve_fourier (runner, &state->spectrum, params, src, dst);
  cuv_note_method (runner, "convolution", method == CUV_METHOD_SEPARABLE ? "separable" : "direct");

  const size_t width = src->plane[0].width, size = sizeof (double) * (3 * width + params->width);
  double *sums = cuv_scratch (runner, size);

  if (!sums || !cuv_pass_c (runner, params->chroma, src, dst))
    return false;
  for (int i = 0; i < cuv_filtered_planes (params->chroma, src); i++) {
    for (int c = 0; c < cuv_color_channels (&src->plane[i]); c++) {
      const Channel channel = { params, cuv_channel (src->plane[i], c),
        sums + 2 * width + params->anchor_x };

      memset (sums, 0, size);
      for (int y = 0; y < src->plane[i].height; y++)
        filter_row (&channel, method, y, cuv_channel (dst->plane[i], c), sums);
    }
  }
  return true;
}
