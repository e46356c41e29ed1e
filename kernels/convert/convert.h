/* Colour conversion between gray, YUV and RGB at any depth, range and chroma layout.
 *
 * Each output sample is a matrix row times the input's components at its position, rounded and
 * saturated. The arithmetic is integer, so both versions agree exactly, and within 1 of float64.
 *
 * Here an image has one plane per component, in the order Y U V or R G B A, and `channels` is the
 * step from one of its samples to the next. Alpha is scaled to the output's depth, or is opaque if
 * the source has none. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_MODEL_GRAY,
  CUV_MODEL_YUV,
  CUV_MODEL_RGB,
} CuvModel;

/* What the code values of one side mean. Pairs are horizontal, then vertical. */
typedef struct {
  CuvModel model;
  double kr, kb; /* The luma weights of red and blue, for YUV. */
  bool limited;
  int depth;
  bool halved[2]; /* Chroma has half the resolution. CUDA's outputs halve both ways or neither. */
  bool cosited[2]; /* A chroma sample lies on the first of its two pixels, not between them. */
} CuvColor;

/* Resampling along one axis. Output i weighs the three inputs around input (i << up) >> down, with
 * edges replicated, by quarters[i & 1]. */
typedef struct {
  int up, down;
  int quarters[2][3];
} CuvTaps;

typedef struct {
  /* With inputs s[j] in sixteenths, as two passes of taps leave them, output i is
   * (sum (matrix[i][j] * s[j]) + 16 * offset[i]) >> (precision + 4). */
  int32_t matrix[3][3];
  int64_t offset[3];
  int precision;

  CuvTaps to_pixels[3][2]; /* For each input component and axis. */
  bool interpolates; /* Any of to_pixels weighs more than one input. */
  bool halves_chroma; /* Outputs 1 and 2 sample all inputs by to_chroma instead. */
  CuvTaps to_chroma[2];
} CuvConvert;

/* Chroma is upsampled by repeating it, or with `bilinear` by interpolating between its sites. Gray
 * is the luma of YUV, or BT.601's luma of RGB. */
void cuv_convert_plan (CuvConvert *params, const CuvColor *in, const CuvColor *out, bool bilinear);

CUV_INLINE int
cuv_convert_mix (const CuvConvert *params, int output, int first, int second, int third)
{
  const int32_t *row = params->matrix[output];

  return (int) (((int64_t) row[0] * first + (int64_t) row[1] * second + (int64_t) row[2] * third +
                    16 * params->offset[output]) >>
      (params->precision + 4));
}

/* One output for a colour whose components may have fractions. `depth` is the output's. */
CUV_INLINE int
cuv_convert_color (const CuvConvert *params, int output, const double color[3], int depth)
{
  return cuv_clamp (cuv_convert_mix (params, output, (int) (16 * color[0] + 0.5),
                        (int) (16 * color[1] + 0.5), (int) (16 * color[2] + 0.5)),
      0, (1 << depth) - 1);
}

CUV_INLINE int
cuv_convert_alpha (const CuvImage *src, const CuvImage *dst, int x, int y)
{
  const unsigned from = cuv_full_scale (src->plane), to = cuv_full_scale (dst->plane);

  if (src->n_planes < 4)
    return (int) to;

  const unsigned alpha = cuv_load (&src->plane[3], cuv_row (&src->plane[3], y), x);
  return (int) (from == to ? alpha : (alpha * to + from / 2) / from);
}

bool cuv_convert_c (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst);
bool cuv_convert_cuda (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst);

/* Runs that on each field of an interlaced frame, because the rows of 4:2:0 chroma belong to the
 * two fields in turn. */
bool cuv_convert_fields (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
