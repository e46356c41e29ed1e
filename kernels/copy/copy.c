#include "copy/copy.h"

#include <string.h>

static void
copy_plane (const CuvPlane *src, const CuvPlane *dst)
{
  for (int y = 0; y < src->height; y++)
    memcpy (cuv_row (dst, y), cuv_row (src, y), cuv_row_bytes (src));
}

bool
cuv_copy_c (CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  for (int i = 0; i < src->n_planes; i++)
    copy_plane (&src->plane[i], &dst->plane[i]);
  return true;
}

bool
cuv_clear_c (CuvRunner *runner, const CuvImage *dst)
{
  for (int i = 0; i < dst->n_planes; i++)
    for (int y = 0; y < dst->plane[i].height; y++)
      memset (cuv_row (&dst->plane[i], y), 0, cuv_row_bytes (&dst->plane[i]));
  return true;
}

static void
fill_gray (const CuvPlane *plane)
{
  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      for (int c = 0; c < plane->channels; c++)
        cuv_store (plane, cuv_row (plane, y) + c * plane->bytes, x, 1 << (plane->depth - 1));
}

bool
cuv_pass_c (CuvRunner *runner, CuvChroma chroma, const CuvImage *src, const CuvImage *dst)
{
  if (src->plane[0].channels == 4)
    return cuv_copy_c (runner, src, dst);

  for (int i = cuv_filtered_planes (chroma, src); i < src->n_planes; i++) {
    if (chroma == CUV_CHROMA_KEEP)
      copy_plane (&src->plane[i], &dst->plane[i]);
    else
      fill_gray (&dst->plane[i]);
  }
  return true;
}
