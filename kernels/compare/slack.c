#include "compare/slack.h"

#include "compare/combine.h"

/* Puts planes like these at `data`, and returns their size. */
static size_t
place_planes (CuvImage *image, uint8_t *data)
{
  size_t size = 0;

  for (CuvPlane *plane = image->plane; plane < image->plane + image->n_planes; plane++) {
    plane->data = data ? data + size : NULL;
    plane->pitch = cuv_div_up (cuv_row_bytes (plane), 16) * 16;
    size += plane->pitch * plane->height;
  }
  return size;
}

bool
cuv_nearest_allowed (CuvRunner *runner, CuvSlackState *state, int radius, const CuvImage *a,
    const CuvImage *b, CuvImage *nearest)
{
  const CuvMedian lowest = { 2 * radius + 1, CUV_SHAPE_SQUARE, 0, CUV_CHROMA_FILTER },
                  highest = { 2 * radius + 1, CUV_SHAPE_SQUARE, 100, CUV_CHROMA_FILTER };
  CuvImage low = *b, high = *b;
  const size_t size = place_planes (&low, NULL);
  uint8_t *bounds = cuv_reserve (runner, &state->bounds, 2 * size);

  if (!bounds)
    return false;
  place_planes (&low, bounds);
  place_planes (&high, bounds + size);
  *nearest = low;
  return CUV_RUN (cuv_median, runner, &state->low, &lowest, b, &low) &&
      CUV_RUN (cuv_median, runner, &state->high, &highest, b, &high) &&
      CUV_RUN (cuv_combine, runner, CUV_COMBINE_MAX, a, &low, &low) &&
      CUV_RUN (cuv_combine, runner, CUV_COMBINE_MIN, &low, &high, &low);
}
