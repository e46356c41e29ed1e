#include "debayer/frame.h"

void
cuv_debayer_frame_plan (
    CuvDebayerFrame *params, CuvDebayerSettings settings, CuvRect region, const CuvColor *out)
{
  const CuvColor gray = { .model = CUV_MODEL_GRAY, .depth = settings.in_depth };
  const CuvColor rgb = { .model = CUV_MODEL_RGB, .depth = out->depth };

  settings.pattern ^= region.x % 2 | region.y % 2 << 1;
  settings.out_depth = out->depth;
  cuv_debayer_plan (&params->debayer, &settings);
  params->region = region;
  params->converts = out->model != CUV_MODEL_RGB || out->limited;
  cuv_convert_plan (&params->from_rgb, &rgb, out, false);
  cuv_convert_plan (&params->to_black, &gray, &rgb, false);
  memset (params->to_black.matrix, 0, sizeof params->to_black.matrix);
}

static bool
write_rgb (
    CuvRunner *runner, const CuvDebayerFrame *params, const CuvPlane *src, const CuvImage *dst)
{
  const CuvImage mosaic = { 1, { *src } };
  const CuvPlane from = cuv_crop (*src, params->region);
  const bool whole = from.width == src->width && from.height == src->height;
  CuvImage to = *dst;

  for (int i = 0; i < to.n_planes; i++)
    to.plane[i] = cuv_crop (to.plane[i], params->region);
  return (whole || CUV_RUN (cuv_convert, runner, &params->to_black, &mosaic, dst)) &&
      CUV_RUN (cuv_debayer, runner, &params->debayer, &from, &to);
}

bool
cuv_debayer_frame (CuvRunner *runner, CuvDebayerFrameState *state, const CuvDebayerFrame *params,
    const CuvPlane *src, const CuvImage *dst)
{
  if (!params->converts)
    return write_rgb (runner, params, src, dst);

  const int bytes = dst->plane[0].bytes, pitch = cuv_div_up (src->width * bytes, 32) * 32;
  const size_t size = (size_t) pitch * src->height;
  uint8_t *data = cuv_reserve (runner, &state->rgb, 3 * size);
  CuvImage rgb = { .n_planes = 3 };

  if (!data)
    return false;
  for (int i = 0; i < 3; i++)
    rgb.plane[i] = (CuvPlane){ data + i * size, pitch, src->width, src->height, 1, bytes,
      dst->plane[0].depth, 0 };
  return write_rgb (runner, params, src, &rgb) &&
      CUV_RUN (cuv_convert, runner, &params->from_rgb, &rgb, dst);
}
