#include "peer.h"

/* NPP's median has no border, so it filters only the pixels whose window is inside the frame. */
PEER (median)
{
  const int size = *(const int *) params;
  const NppiSize window = { size, size },
                 inside = { size_of (src).width - size + 1, size_of (src).height - size + 1 };
  Npp8u *buffer = peer_prepare (runner, 0);

  return buffer &&
      NPP (runner, nppiFilterMedian_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
          DATA_AND_PITCH (dst->plane[0]), inside, window, ORIGIN, buffer, context);
}

PEER (convolve)
{
  const int size = *(const int *) params;
  const NppiSize window = { size, size };
  const NppiPoint anchor = { size / 2, size / 2 };
  const Npp32f *weights = peer_prepare (runner, size * size);

  return weights &&
      NPP (runner, nppiFilterBorder32f_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          ORIGIN, DATA_AND_PITCH (dst->plane[0]), size_of (src), weights, window, anchor,
          NPP_BORDER_REPLICATE, context);
}

PEER (gaussian)
{
  const int size = *(const int *) params;
  const Npp32f *weights = peer_prepare (runner, size);

  return weights &&
      NPP (runner, nppiFilterGaussAdvancedBorder_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
          size_of (src), ORIGIN, DATA_AND_PITCH (dst->plane[0]), size_of (src), size, weights,
          NPP_BORDER_REPLICATE, context);
}
