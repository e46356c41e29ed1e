/* The definition of each method, for both versions: which samples make an output, their weights,
 * and the rounding. The order of the floating-point operations is the libraries', and matters. */
#pragma once

#include <math.h>

#include "resize/resize.h"

typedef enum {
  CUV_ARITHMETIC_OPENCV, /* Weights of 11 bits. */
  CUV_ARITHMETIC_PILLOW, /* 22 bits, and 8-bit samples between the passes. */
  CUV_ARITHMETIC_WIDE, /* 30 bits, and 8 more bits in the samples between the passes. */
} CuvArithmetic;

CUV_INLINE CuvArithmetic
cuv_arithmetic (const CuvResize *params)
{
  if (params->source.depth > 8 || params->method == CUV_RESIZE_AREA ||
      params->method == CUV_RESIZE_NEAREST)
    return CUV_ARITHMETIC_WIDE;
  return params->method == CUV_RESIZE_LINEAR ? CUV_ARITHMETIC_OPENCV : CUV_ARITHMETIC_PILLOW;
}

/* Rounds the weighted sum along a row. */
CUV_INLINE int
cuv_round_across (CuvArithmetic arithmetic, int64_t sum)
{
  if (arithmetic == CUV_ARITHMETIC_OPENCV)
    return (int) (sum >> 4);

  const int rounded = (int) ((sum + (1 << 21)) >> 22);
  return arithmetic == CUV_ARITHMETIC_PILLOW ? cuv_clamp (rounded, 0, 255) : rounded;
}

/* What one such result adds to the sum down a column. */
CUV_INLINE int64_t
cuv_weigh_down (CuvArithmetic arithmetic, int weight, int across)
{
  return arithmetic == CUV_ARITHMETIC_OPENCV ? weight * across >> 16 : (int64_t) weight * across;
}

CUV_INLINE int
cuv_round_down (CuvArithmetic arithmetic, int depth, int64_t sum)
{
  const int bits = arithmetic == CUV_ARITHMETIC_OPENCV ? 2
      : arithmetic == CUV_ARITHMETIC_PILLOW            ? 22
                                                       : 38;

  return cuv_clamp ((int) ((sum + ((int64_t) 1 << (bits - 1))) >> bits), 0, (1 << depth) - 1);
}

/* One axis of a placement, in samples. Source sample i covers i to i + 1, counted from `origin`,
 * and the middle of output i lies at (i - pad + 0.5) * ratio + shift. */
typedef struct {
  int origin, size;
  int begin, end; /* The outputs that the picture touches. */
  int pad;
  double ratio, inverse, shift;
  bool enlarges; /* Along either axis. */
} CuvAxis;

/* Source pixels for each output pixel, rounded as the method's library does. */
CUV_INLINE double
cuv_pixel_ratio (const CuvResize *params, const CuvPlacement *placement, int vertical)
{
  const CuvRect from = placement->from, to = placement->to;
  const double from_size = vertical ? from.height : from.width,
               to_size = vertical ? to.height : to.width;
  const bool enlarges = to.width > from.width || to.height > from.height;

  return params->method == CUV_RESIZE_LINEAR || (params->method == CUV_RESIZE_AREA && enlarges)
      ? 1 / (to_size / from_size)
      : from_size / to_size;
}

/* `ratio` is cuv_pixel_ratio, whose divisions are too slow for each tile on most GPUs. */
CUV_INLINE CuvAxis
cuv_axis_at_ratio (
    const CuvResize *params, const CuvPlacement *placement, int vertical, double ratio)
{
  const CuvSiting *siting = &params->siting[vertical];
  const CuvRect from = placement->from, to = placement->to;
  const int from_start = vertical ? from.y : from.x,
            from_size = vertical ? from.height : from.width;
  const int to_start = vertical ? to.y : to.x, to_size = vertical ? to.height : to.width;
  const int in = siting->in_halved, out = siting->out_halved;
  const double per_sample = in ? 0.5 : 1;
  CuvAxis axis;

  axis.origin = from_start >> in;
  axis.size = ((from_start + from_size + in) >> in) - axis.origin;
  axis.pad = to_start >> out;
  axis.begin = cuv_clamp (axis.pad, 0, params->target.size[vertical]);
  axis.end = cuv_clamp ((to_start + to_size + out) >> out, 0, params->target.size[vertical]);
  axis.enlarges = to.width > from.width || to.height > from.height;

  axis.ratio = out == in ? ratio : ratio * (out ? 2 : 0.5);
  axis.inverse = (double) to_size / from_size * (in ? 2 : 1) * (out ? 0.5 : 1);
  axis.shift = !in && !out
      ? 0
      : ((from_start & in) - siting->in_offset + (siting->out_offset - (to_start & out)) * ratio) *
          per_sample;
  return axis;
}

CUV_INLINE CuvAxis
cuv_axis (const CuvResize *params, const CuvPlacement *placement, int vertical)
{
  return cuv_axis_at_ratio (
      params, placement, vertical, cuv_pixel_ratio (params, placement, vertical));
}

CUV_INLINE double
cuv_axis_middle (const CuvAxis *axis, int i)
{
  return (i - axis->pad + 0.5) * axis->ratio + axis->shift;
}

/* Half of the filter's width, in source samples. */
CUV_INLINE double
cuv_support (CuvResizeMethod method, const CuvAxis *axis)
{
  if (method == CUV_RESIZE_AREA)
    return axis->ratio / 2;
  return (1 + method - CUV_RESIZE_LINEAR_ANTIALIAS) * fmax (axis->ratio, 1.0);
}

CUV_INLINE bool
cuv_has_two_taps (CuvResizeMethod method, const CuvAxis *axis)
{
  return method == CUV_RESIZE_LINEAR || (method == CUV_RESIZE_AREA && axis->enlarges);
}

/* How many neighbouring samples make one output. */
CUV_INLINE int
cuv_taps (CuvResizeMethod method, const CuvAxis *axis)
{
  if (method == CUV_RESIZE_NEAREST || cuv_has_two_taps (method, axis))
    return method == CUV_RESIZE_NEAREST ? 1 : 2;

  const double width = 2 * cuv_support (method, axis);
  const bool straddles = method == CUV_RESIZE_AREA && (width != ceil (width) || axis->shift != 0);
  return (int) fmin (ceil (width) + straddles, (double) axis->size);
}

/* OpenCV's linear taps. Returns the first sample. */
CUV_INLINE int
cuv_opencv_taps (const CuvAxis *axis, int vertical, int i, int weights[2])
{
  const float position = (float) (cuv_axis_middle (axis, i) - 0.5), first = floorf (position);
  /* Beyond the ends it gives a row two weights, but a column one, which rounds differently. */
  const bool outside = !vertical && (first < 0 || first >= (float) (axis->size - 1));
  const float fraction = outside ? 0 : position - first;

  weights[0] = (int) rintf ((1 - fraction) * 2048);
  weights[1] = (int) rintf (fraction * 2048);
  return outside && first < 0 ? 0 : (int) first;
}

/* The weights of an axis, for the outputs from its `begin` on. Samples beyond its ends repeat the
 * last. Each output's weights are filled up with zeros to groups of four. */
typedef struct {
  int32_t *first, *weights;
  int outputs; /* That it has room for. */
} CuvWeights;

CUV_INLINE int32_t *
cuv_weight (const CuvWeights *table, int output, int tap)
{
  return table->weights + ((ptrdiff_t) (tap / 4) * table->outputs + output) * 4 + tap % 4;
}

CUV_INLINE double
cuv_sinc (double x)
{
  const double angle = x * 3.14159265358979323846;

  return x == 0 ? 1 : sin (angle) / angle;
}

/* The weight of a source sample, before the weights are divided by their sum. */
CUV_INLINE double
cuv_filter (CuvResizeMethod method, const CuvAxis *axis, double middle, int sample)
{
  const double support = cuv_support (method, axis);

  if (sample >= axis->size)
    return 0;
  if (method == CUV_RESIZE_AREA)
    return fmax (
        fmin (middle + support, sample + 1.0) - fmax (middle - support, (double) sample), 0.0);
  if (sample >= (int) (middle + support + 0.5))
    return 0;

  const double x = fabs ((sample - middle + 0.5) * (1 / fmax (axis->ratio, 1.0)));
  if (method == CUV_RESIZE_LINEAR_ANTIALIAS)
    return fmax (1 - x, 0.0);
  if (method == CUV_RESIZE_LANCZOS)
    return x < 3 ? cuv_sinc (x) * cuv_sinc (x / 3) : 0;
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/* The rest of these fill in the weights of output i, and return its first sample. */

CUV_INLINE int
cuv_weigh_filter (const CuvResize *params, const CuvAxis *axis, int i, const CuvWeights *table)
{
  const CuvResizeMethod method = params->method;
  const double middle = fmin (fmax (cuv_axis_middle (axis, i), 0.0), (double) axis->size);
  const double start = middle - cuv_support (method, axis) + (method == CUV_RESIZE_AREA ? 0 : 0.5);
  const int first = cuv_clamp ((int) start, 0, axis->size - 1), taps = cuv_taps (method, axis);
  double total = 0, so_far = 0, rounded = 0;

  for (int tap = 0; tap < taps; tap++)
    total += cuv_filter (method, axis, middle, first + tap);
  for (int tap = 0; tap < taps; tap++) {
    const double weight = cuv_filter (method, axis, middle, first + tap) / total, before = rounded;

    /* Rounding the running sum keeps thousands of small errors from adding up. */
    so_far += weight;
    rounded = rint (so_far * (1 << 30));
    *cuv_weight (table, i - axis->begin, tap) = cuv_arithmetic (params) == CUV_ARITHMETIC_PILLOW
        ? (int32_t) (copysign (0.5, weight) + weight * (1 << 22))
        : (int32_t) (rounded - before);
  }
  return first;
}

CUV_INLINE int
cuv_weigh_two (
    const CuvResize *params, const CuvAxis *axis, int vertical, int i, const CuvWeights *table)
{
  int32_t *weights = cuv_weight (table, i - axis->begin, 0);

  if (cuv_arithmetic (params) == CUV_ARITHMETIC_OPENCV)
    return cuv_opencv_taps (axis, vertical, i, weights);

  double position = cuv_axis_middle (axis, i) - 0.5, first = floor (position);
  /* When OpenCV enlarges by area, it blends only the outputs that lie on an edge of a sample. */
  if (params->method == CUV_RESIZE_AREA) {
    first = floor ((i - axis->pad) * axis->ratio + axis->shift);
    position = fmaxf ((float) (i - axis->pad + 1 - (first + 1 - axis->shift) * axis->inverse), 0);
  }
  weights[1] = (int32_t) rint ((position - floor (position)) * (1 << 30));
  weights[0] = (1 << 30) - weights[1];
  return (int) first;
}

/* Fills the table for the outputs from `begin` up to `end`. */
CUV_INLINE void
cuv_make_weights (const CuvResize *params, const CuvAxis *axis, int vertical, int begin, int end,
    const CuvWeights *table)
{
  const int taps = cuv_taps (params->method, axis);
  /* Pillow finds the nearest sample by adding up the ratio, and its errors decide ties. A picture
   * too large for it to make is not worth the steps. */
  int reached = axis->pad < -2 * CUV_MAX_SIDE ? axis->begin : axis->pad;
  double position = cuv_axis_middle (axis, reached);

  for (int i = begin; i < end; i++) {
    int32_t *first = &table->first[i - axis->begin];

    if (params->method == CUV_RESIZE_NEAREST) {
      for (; reached < i; reached++)
        position += axis->ratio;
      *first = (int) position;
      *cuv_weight (table, i - axis->begin, 0) = 1 << 30;
    } else if (cuv_has_two_taps (params->method, axis)) {
      *first = cuv_weigh_two (params, axis, vertical, i, table);
    } else {
      *first = cuv_weigh_filter (params, axis, i, table);
    }
    for (int tap = taps; tap % 4; tap++)
      *cuv_weight (table, i - axis->begin, tap) = 0;
  }
}
