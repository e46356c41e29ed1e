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

int
cuv_pass_chroma (CuvChroma chroma, const CuvImage *src, const CuvImage *dst)
{
  if (chroma == CUV_CHROMA_FILTER)
    return src->n_planes;

  for (int i = 1; i < src->n_planes; i++) {
    const CuvPlane *plane = &dst->plane[i];

    if (chroma == CUV_CHROMA_KEEP)
      copy_plane (&src->plane[i], plane);
    else
      for (int y = 0; y < plane->height; y++)
        memset (cuv_row (plane, y), 128, cuv_row_bytes (plane));
  }
  return 1;
}
