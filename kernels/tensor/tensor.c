/* One resize, whose source converts and whose target looks the normalised values up. */
#include "tensor/tensor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* RGB has 8 bits. Gray in floats keeps the depth of a gray frame, and gets 16 from a deep one. */
static CuvColor
output_color (const CuvTensor *params)
{
  const CuvColor *in = &params->color;

  if (params->order != CUV_ORDER_GRAY)
    return (CuvColor){ .model = CUV_MODEL_RGB, .depth = 8 };
  if (params->type == CUV_TYPE_UINT8 || in->depth == 8)
    return (CuvColor){ .model = CUV_MODEL_GRAY, .depth = 8 };
  return (
      CuvColor){ .model = CUV_MODEL_GRAY, .depth = in->model == CUV_MODEL_GRAY ? in->depth : 16 };
}

static CuvConvert
plan_conversion (const CuvTensor *params, const CuvColor *in)
{
  const CuvColor out = output_color (params);
  CuvConvert plan;

  cuv_convert_plan (&plan, in, &out, false);

  const CuvConvert rgb = plan;
  for (int c = 0; params->order == CUV_ORDER_BGR && c < 3; c++) {
    memcpy (plan.matrix[c], rgb.matrix[2 - c], sizeof *plan.matrix);
    plan.offset[c] = rgb.offset[2 - c];
  }
  return plan;
}

static CuvSource
source_of (const CuvTensor *params, const CuvImage *src)
{
  const CuvColor *in = &params->color, out = output_color (params);
  const CuvPlane *first = src->plane;
  CuvSource source = {
    .size = { first->width, first->height },
    .bytes = first->bytes,
    .shift = first->shift,
    .stored_depth = first->depth,
    .channels = cuv_tensor_channels (params),
    .depth = out.depth,
    .converts = in->limited || in->depth != out.depth ||
        (in->model != out.model && in->model != CUV_MODEL_GRAY),
    .fields = params->interlaced && in->halved[1] && first->height > 2,
    .halved = { in->halved[0], in->halved[1] },
    .convert = plan_conversion (params, in),
  };

  for (int c = 0; c < 3; c++) {
    const int i = params->order == CUV_ORDER_BGR && !source.converts ? 2 - c : c;
    const CuvPlane *plane = in->model == CUV_MODEL_GRAY ? first : &src->plane[i];

    source.component[c].data = plane->data;
    source.component[c].step[0] = cuv_pixel_bytes (plane);
    source.component[c].step[1] = plane->pitch;
  }
  return source;
}

/* Rounded to the nearest, ties to even. */
static uint32_t
half_bits (float value)
{
  const float size = fminf (fabsf (value), 65536);
  const int exponent = size < 0x1p-14f ? -14 : ilogbf (size);

  /* A mantissa that rounds up carries into the exponent, and on to infinity. */
  return (signbit (value) ? 0x8000 : 0) + ((exponent + 14) << 10) +
      (int) rintf (ldexpf (size, 10 - exponent));
}

static const uint32_t *
normalised_values (CuvRunner *runner, CuvCache *cache, const CuvTensor *params, int depth)
{
  const int levels = 1 << depth, count = cuv_tensor_channels (params) * levels;
  const size_t size = count * sizeof (uint32_t);
  const CuvKey key[] = { { params->mean, sizeof params->mean }, { params->std, sizeof params->std },
    { &params->type, sizeof params->type } };
  uint32_t *values = CUV_CACHE_OPEN (runner, cache, size, key);

  if (!values || cache->valid)
    return values;

  uint32_t *made = malloc (size);
  for (int i = 0; made && i < count; i++) {
    const float value = ((float) (i % levels) / (float) (levels - 1) - params->mean[i / levels]) /
        params->std[i / levels];

    memcpy (&made[i], &value, sizeof value);
    if (params->type == CUV_TYPE_FLOAT16)
      made[i] = half_bits (value);
  }
  cache->valid = made ? cuv_upload (runner, values, made, size, "for the normalised values")
                      : cuv_fail (runner, "no memory for %zu bytes", size);
  free (made);
  return cache->valid ? values : NULL;
}

static CuvTarget
target_of (const CuvTensor *params, int depth, void *tensor)
{
  const CuvConvert from_rgb =
      plan_conversion (params, &(CuvColor){ .model = CUV_MODEL_RGB, .depth = 8 });
  const bool planar = params->layout == CUV_LAYOUT_NCHW;
  const ptrdiff_t pixel = planar ? params->type : params->type * cuv_tensor_channels (params);
  CuvTarget target = {
    .data = tensor,
    .channel_step = planar ? pixel * params->size[0] * params->size[1] : params->type,
    .step = { pixel, pixel * params->size[0] },
    .entry_step = (ptrdiff_t) cuv_tensor_entry_size (params),
    .size = { params->size[0], params->size[1] },
    .bytes = params->type,
  };

  for (int c = 0; c < cuv_tensor_channels (params); c++)
    target.fill[c] = cuv_convert_color (&from_rgb, c, params->fill, depth);
  return target;
}

bool
cuv_tensor (CuvRunner *runner, CuvTensorState *state, const CuvTensor *params, const CuvImage *src,
    const CuvPlacement *placements, int count, void *tensor)
{
  CuvResize resize = { .method = params->method, .source = source_of (params, src) };
  const int depth = resize.source.depth;

  resize.target = target_of (params, depth, tensor);
  if (params->type != CUV_TYPE_UINT8 &&
      !(resize.target.values = normalised_values (runner, &state->values, params, depth)))
    return false;
  return CUV_RUN (cuv_resize, runner, &state->resize, &resize, placements, count);
}
