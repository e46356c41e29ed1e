/* The colour components of an image, in the order of memory. Alpha is none of them. */
#pragma once

#include "core/image.h"

CUV_INLINE int
cuv_count_components (const CuvImage *image)
{
  return image->n_planes - 1 + cuv_color_channels (&image->plane[image->n_planes - 1]);
}

/* Only the last plane has several. */
CUV_INLINE int
cuv_plane_of (const CuvImage *image, int component)
{
  return component < image->n_planes ? component : image->n_planes - 1;
}

/* For cuv_load and cuv_store. */
CUV_INLINE CuvPlane
cuv_component_of (const CuvImage *image, int component)
{
  const int plane = cuv_plane_of (image, component);

  return cuv_channel (image->plane[plane], component - plane);
}
