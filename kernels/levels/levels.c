#include "levels/levels.h"

#include "copy/copy.h"

/* Has no data if the image has no planes. */
static CuvPlane
channel_of (const CuvImage *image, int channel)
{
  if (image->n_planes == 0)
    return (CuvPlane){ 0 };
  return image->n_planes == 1 ? cuv_channel (image->plane[0], channel) : image->plane[channel];
}

double
cuv_channel_mean (const CuvImage *image, int channel)
{
  const CuvPlane plane = channel_of (image, channel);
  int64_t sum = 0;

  for (int y = 0; y < plane.height; y++)
    for (int x = 0; x < plane.width; x++)
      sum += cuv_load (&plane, cuv_row (&plane, y), x);
  return (double) sum / plane.width / plane.height;
}

static void
apply_with_frames (const CuvLevels *params, int channel, CuvPlane src, CuvPlane dst)
{
  const CuvFormula *formula = &params->curve.formula;
  const CuvPlane dark = channel_of (&params->dark, channel),
                 flat = channel_of (&params->flat, channel);

  for (int y = 0; y < src.height; y++) {
    for (int x = 0; x < src.width; x++) {
      const float t =
          cuv_line_with_frames (&formula->line[channel], cuv_load (&src, cuv_row (&src, y), x),
              dark.data ? cuv_load (&dark, cuv_row (&dark, y), x) : formula->black,
              flat.data ? cuv_load (&flat, cuv_row (&flat, y), x) : 0);

      cuv_store (&dst, cuv_row (&dst, y), x,
          cuv_curve_result (formula, params->curve.tables.octaves, formula->straight, t));
    }
  }
}

static bool
apply (CuvRunner *runner, const CuvCurve *curve, int channel, CuvPlane src, CuvPlane dst)
{
  uint16_t *results = cuv_scratch (runner, sizeof *results << src.depth);

  if (!results)
    return false;
  cuv_curve_tabulate (curve, channel, src.depth, results);
  for (int y = 0; y < src.height; y++)
    for (int x = 0; x < src.width; x++)
      cuv_store (&dst, cuv_row (&dst, y), x, results[cuv_load (&src, cuv_row (&src, y), x)]);
  return true;
}

bool
cuv_levels_c (CuvRunner *runner, CuvLevelsState *state, const CuvLevels *params,
    const CuvImage *src, const CuvImage *dst)
{
  const int channels = params->yuv ? 1 : src->n_planes * cuv_color_channels (src->plane);

  if (!cuv_pass_c (runner, CUV_CHROMA_FILTER, src, dst))
    return false;
  for (int channel = 0; channel < channels; channel++) {
    const CuvPlane from = channel_of (src, channel), to = channel_of (dst, channel);

    if (params->dark.n_planes || params->flat.n_planes)
      apply_with_frames (params, channel, from, to);
    else if (!apply (runner, &params->curve, channel, from, to))
      return false;
  }
  return !params->yuv || cuv_chroma_c (runner, &params->sites, src, dst);
}
