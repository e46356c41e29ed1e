#include "measures.h"
#include "peer.h"

/* Returns the response, in device memory with tight rows, or NULL. */
static Npp32f *
respond (CuvRunner *runner, const CuvImage *src, int block_size, float k)
{
  const NppiSize size = size_of (src);
  const size_t map_size = (sizeof (Npp32f) * size.width * size.height | 255) + 1;
  int buffer_size;

  if (!peer_prepare (runner, 0) ||
      !NPP (runner, nppiFilterHarrisCornersBorderGetBufferSize, size, &buffer_size))
    return NULL;

  Npp32f *map = cuv_scratch (runner, map_size + buffer_size);
  return map &&
          NPP (runner, nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
              size, ORIGIN, map, size.width * (int) sizeof *map, size, NPP_FILTER_SOBEL,
              NPP_MASK_SIZE_3_X_3, block_size == 3 ? NPP_MASK_SIZE_3_X_3 : NPP_MASK_SIZE_5_X_5, k,
              1, NPP_BORDER_REPLICATE, (Npp8u *) map + map_size, context)
      ? map
      : NULL;
}

/* NPP makes no list of corners, so as many bytes of the response stand in for one of 1000. */
PEER (harris)
{
  const Npp32f *map = respond (runner, src, *(const int *) params, 0.04f);

  return map && peer_to_host (runner, map, 3000 * sizeof *map);
}

PEER (harris_map)
{
  const PeerHarrisQuery *query = params;
  const Npp32f *map = respond (runner, src, query->block_size, query->k);

  return map &&
      cuv_download (
          runner, query->map, map, sizeof *map * size_of (src).width * size_of (src).height, NULL);
}
