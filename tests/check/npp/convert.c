#include "peer.h"

PEER (nv12_to_rgb)
{
  const Npp8u *const planes[] = { src->plane[0].data, src->plane[1].data };

  return peer_prepare (runner, 0) &&
      NPP (runner, nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx, planes, (int) src->plane[0].pitch,
          DATA_AND_PITCH (dst->plane[0]), size_of (src), context);
}
