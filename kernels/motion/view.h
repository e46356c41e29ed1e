/* The mask and the background at the picture's size. */
#pragma once

#include "motion/cells.h"

CUV_BEGIN_DECLS

/* Whether pixel (x, y) has changed. `bits` are the cells of the blobs. In a cell at their edge,
 * only the pixels that carry their share of its change count. */
CUV_INLINE bool
cuv_has_moved (const CuvMotionJob *job, const uint32_t *bits, int x, int y)
{
  const int cell_x = x / job->side, cell_y = y / job->side;
  bool is_inner = true;
  float values[3] = { 0 };

  if (!cuv_blob_bit (bits, job->across, cell_x, cell_y))
    return false;
  for (int i = 0; i < 9; i++)
    is_inner &= cuv_blob_bit (bits, job->across, cuv_clamp (cell_x + i % 3 - 1, 0, job->across - 1),
        cuv_clamp (cell_y + i / 3 - 1, 0, job->down - 1));
  if (is_inner)
    return true;
  for (int c = 0; c < job->n_components; c++) {
    const CuvPlane plane = cuv_component_of (&job->src, c), *first = job->src.plane;

    values[c] = (float) cuv_load (&plane, cuv_row (&plane, y >> (plane.height < first->height)),
        x >> (plane.width < first->width));
  }

  const CuvMotionCell cell = cuv_load_state (job, cell_y * job->across + cell_x);
  const CuvTint own = cuv_tint_of (job, values);
  float excess = 0;
  for (int c = 0; c < 3; c++) {
    const float old = cell.background.value[c], change = cell.last.value[c] - old;

    excess += change * (own.value[c] - old - 0.4f * change);
  }
  return excess >= 0;
}

/* Sample (x, y) of a component of dst. */
CUV_INLINE void
cuv_view_at (
    const CuvMotionJob *job, const uint32_t *bits, const CuvImage *dst, int component, int x, int y)
{
  const CuvPlane plane = cuv_component_of (dst, component);
  /* The chroma of a roi at an odd position reaches one sample further than its cells. */
  const int cell =
      cuv_clamp (y / cuv_side_in (job, plane.height, dst->plane[0].height), 0, job->down - 1) *
          job->across +
      cuv_clamp (x / cuv_side_in (job, plane.width, dst->plane[0].width), 0, job->across - 1);

  cuv_store (&plane, cuv_row (&plane, y), x,
      bits ? cuv_has_moved (job, bits, x, y) * cuv_full_scale (&plane)
           : (int) rintf (cuv_component_from (job, job->backgrounds[cell].tint, component)));
}

/* The mask of `bits`, or for NULL the background. */
bool cuv_motion_draw_c (
    CuvRunner *runner, const CuvMotionJob *job, const uint32_t *bits, const CuvImage *dst);
bool cuv_motion_draw_cuda (
    CuvRunner *runner, const CuvMotionJob *job, const uint32_t *bits, const CuvImage *dst);

CUV_END_DECLS
