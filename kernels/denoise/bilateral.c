#include "denoise/bilateral.h"

#include <stdlib.h>

/* A row of a component, which has a border of the filter's radius in memory. */
typedef struct {
  const float *centres;
  int width, pitch;
  const float *colors; /* At a difference of 0. */
  float *scales, *origins, *sums, *weights;
} Row;

static inline __attribute__ ((always_inline)) void
add_taps (const CuvBilateral *filter, const Row *row)
{
  const float *restrict centres = row->centres, *restrict scales = row->scales;
  float *restrict origins = row->origins, *restrict sums = row->sums,
                  *restrict weights = row->weights;
  const int width = row->width;

  for (int x = 0; !row->colors && x < width; x++)
    origins[x] = cuv_biweight_origin (scales[x], centres[x], centres[x - 1], centres[x + 1],
        centres[x - row->pitch], centres[x + row->pitch]);
  for (int dy = -filter->radius; dy <= filter->radius; dy++) {
    for (int dx = -filter->radius; dx <= filter->radius; dx++) {
      const float space = filter->space_weights[abs (dy)][abs (dx)],
                  *restrict values = centres + dy * row->pitch + dx;

      for (int x = 0; space != 0 && x < width; x++) {
        const float weight = space *
            (row->colors ? row->colors[(int) (values[x] - centres[x])]
                         : cuv_biweight (scales[x], origins[x], values[x]));

        sums[x] = fmaf (weight, values[x], sums[x]);
        weights[x] += weight;
      }
    }
  }
}

/* Without the instruction, fmaf is a call, and the loops are not vectorised. */
#ifdef __x86_64__
__attribute__ ((target ("fma"))) static void
add_taps_with_fma (const CuvBilateral *filter, const Row *row)
{
  add_taps (filter, row);
}
#endif

static void
filter_row (const CuvBilateral *filter, const Row *row)
{
  for (int x = 0; x < row->width; x++) {
    row->sums[x] = row->centres[x];
    row->weights[x] = 1;
  }
#ifdef __x86_64__
  if (__builtin_cpu_supports ("fma")) {
    add_taps_with_fma (filter, row);
    return;
  }
#endif
  add_taps (filter, row);
}

static void
add_border (const CuvPlane *src, int radius, float *to)
{
  for (int y = -radius; y < src->height + radius; y++) {
    const uint8_t *row = cuv_row (src, cuv_border_index (y, src->height, CUV_BORDER_REFLECT101));

    for (int x = -radius; x < src->width + radius; x++)
      *to++ = (float) cuv_load (src, row, cuv_border_index (x, src->width, CUV_BORDER_REFLECT101));
  }
}

static bool
filter_component (
    CuvRunner *runner, const CuvDenoiseJob *job, const CuvBilateral *filter, int index)
{
  const CuvComponent *component = &job->component[index];
  const CuvPlane src = cuv_component_of (&job->src, index),
                 dst = cuv_component_of (&job->dst, index);
  const int radius = filter->radius, width = src.width, pitch = width + 2 * radius;
  float *needs = cuv_scratch (runner, sizeof (float) * pitch * (5 + src.height + 2 * radius));
  if (!needs)
    return false;

  float *padded = needs + 5 * pitch;
  Row row = { padded + radius * pitch + radius, width, pitch,
    filter->color_weights ? filter->color_weights + cuv_full_scale (&src) : NULL, needs + pitch,
    needs + 2 * pitch, needs + 3 * pitch, needs + 4 * pitch };

  add_border (&src, radius, padded);
  for (int y = 0; y < src.height; y++, row.centres += pitch) {
    for (int x = 0; y % CUV_CELL == 0 && x < width; x++) {
      needs[x] = cuv_need_of (component, y / CUV_CELL * component->across + x / CUV_CELL);
      row.scales[x] = row.colors ? 0 : cuv_biweight_scale (filter, component, needs[x]);
    }
    filter_row (filter, &row);
    for (int x = 0; x < width; x++)
      cuv_store (&dst, cuv_row (&dst, y), x,
          (int) lrintf (cuv_bilateral_result (
              row.centres[x], row.sums[x], row.weights[x], row.colors ? needs[x] : 1)));
  }
  return true;
}

bool
cuv_bilateral_c (CuvRunner *runner, const CuvDenoiseJob *job, const CuvBilateral *filter)
{
  for (int index = 0; index < job->n_components; index++)
    if (!filter_component (runner, job, filter, index))
      return false;
  return true;
}
