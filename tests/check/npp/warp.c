#include <stdlib.h>

#include "../warps.h"
#include "peer.h"

/* params is whether the map is a perspective one. */
PEER (warp)
{
  const NppiSize size = size_of (src);
  const NppiRect all = { 0, 0, size.width, size.height };
  const int tilted = *(const int *) params;
  const bool gray = src->plane[0].channels == 1;
  double matrix[3][3];

  bench_matrix (size.width, size.height, tilted, matrix);
  return peer_prepare (runner, 0) &&
      NPP (runner,
          (tilted ? (gray ? nppiWarpPerspective_8u_C1R_Ctx : nppiWarpPerspective_8u_C3R_Ctx)
                  : (gray ? nppiWarpAffine_8u_C1R_Ctx : nppiWarpAffine_8u_C3R_Ctx)),
          src->plane[0].data, size, (int) src->plane[0].pitch, all, DATA_AND_PITCH (dst->plane[0]),
          all, (const double (*)[3]) matrix, NPPI_INTER_LINEAR, context);
}

/* All x, and then all y. A program would make them only once too. */
static const float *
barrel_maps (CuvRunner *runner, NppiSize size)
{
  static CuvBuffer buffer;
  static NppiSize made_for;
  const size_t count = (size_t) size.width * size.height, bytes = 2 * count * sizeof (float);
  const bool made = cuv_buffer_size (runner, &buffer) >= bytes && made_for.width == size.width &&
      made_for.height == size.height;
  float *maps = cuv_reserve (runner, &buffer, bytes);

  if (!maps || made)
    return maps;

  const double cx = size.width / 2.0, cy = size.height / 2.0;
  float *host = malloc (bytes);
  for (int row = 0, i = 0; host && row < size.height; row++)
    for (int column = 0; column < size.width; column++, i++) {
      const double x = column - cx, y = row - cy,
                   scale = 1 + BARREL * (x * x + y * y) / (cx * cx + cy * cy);

      host[i] = (float) (cx + x * scale);
      host[count + i] = (float) (cy + y * scale);
    }

  const bool ok = host ? cuv_upload (runner, maps, host, bytes, "for NPP's maps")
                       : cuv_fail (runner, "There is no memory for NPP's maps");
  free (host);
  made_for = ok ? size : (NppiSize){ 0, 0 };
  return ok ? maps : NULL;
}

PEER (remap)
{
  const NppiSize size = size_of (src);
  const int pitch = size.width * (int) sizeof (float);
  const float *maps = barrel_maps (runner, size);

  return maps && peer_prepare (runner, 0) &&
      NPP (runner, (src->plane[0].channels == 1 ? nppiRemap_8u_C1R_Ctx : nppiRemap_8u_C3R_Ctx),
          src->plane[0].data, size, (int) src->plane[0].pitch,
          (NppiRect){ 0, 0, size.width, size.height }, maps, pitch,
          maps + (size_t) size.width * size.height, pitch, DATA_AND_PITCH (dst->plane[0]), size,
          NPPI_INTER_LINEAR, context);
}
