/* From a warp's parameters to those of each plane. */
#include "warp/matrix.h"
#include "warp/pixel.h"

void
cuv_warp_matrix (const CuvWarp *params, double matrix[9])
{
  const double *camera = params->lens.camera, zoom = params->lens.zoom;
  const double zoomed[9] = { camera[0] * zoom, camera[1], camera[2], 0, camera[4] * zoom, camera[5],
    0, 0, 1 };
  double to_rays[9];

  memcpy (matrix, params->to_source, sizeof params->to_source);
  if (params->lens.model != CUV_LENS_NONE) {
    cuv_matrix_invert (zoomed, to_rays);
    cuv_matrix_multiply (to_rays, matrix, matrix);
  }
}

CuvWarpMap
cuv_warp_map (const CuvWarp *params, int plane)
{
  const CuvLens *lens = &params->lens;
  CuvWarpMap map = { .lens = lens->model };
  double m[9], to_pixels[9] = { [8] = 1 }, to_samples[9] = { [8] = 1 };

  for (int axis = 0; axis < 2; axis++) {
    const bool halved = plane > 0 && params->halved[axis];
    const double step = halved ? 2 : 1, site = halved && !params->cosited[axis] ? 0.5 : 0;
    const int scale = 4 * axis, shift = 3 * axis + 2;

    to_pixels[scale] = step;
    to_pixels[shift] = site;
    to_samples[scale] = 1 / step;
    to_samples[shift] = -site / step;
    map.focal[axis] = (float) (lens->camera[scale] / step);
    map.centre[axis] = (float) ((lens->camera[shift] - site) / step);
  }
  cuv_warp_matrix (params, m);
  cuv_matrix_multiply (m, to_pixels, m);
  if (lens->model == CUV_LENS_NONE)
    cuv_matrix_multiply (to_samples, m, m);

  /* Any multiple of a matrix is the same map, but not all of them fit floats. */
  map.perspective = m[6] != 0 || m[7] != 0;
  const double unit = map.perspective ? fmax (fmax (fabs (m[6]), fabs (m[7])), fabs (m[8])) : m[8];
  for (int i = 0; i < 9; i++)
    map.matrix[i] = (float) (m[i] / unit);
  for (int i = 0; i < 8; i++)
    map.k[i] = (float) lens->distortion[i];
  map.rational = map.k[5] != 0 || map.k[6] != 0 || map.k[7] != 0;
  return map;
}

CuvWarpPlane
cuv_warp_plane (const CuvWarp *params, const CuvImage *src, const CuvImage *dst, int index)
{
  CuvWarpPlane plane = { .map = cuv_warp_map (params, index),
    .src = src->plane[index],
    .dst = dst->plane[index],
    .method = params->method,
    .border = params->border,
    .relights = params->relights,
    .gain = params->relights ? params->gain : 1,
    .offset = params->relights ? params->offset[index] : 0 };

  if (params->backdrop.n_planes)
    plane.backdrop = params->backdrop.plane[index];
  memcpy (plane.fill, params->fill[index], sizeof plane.fill);
  return plane;
}
