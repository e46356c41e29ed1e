#include "peer.h"

/* NPP has one method. */
PEER (bayer_to_rgb)
{
  return peer_prepare (runner, 0) &&
      NPP (runner, nppiCFAToRGB_8u_C1C3R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          all_of (size_of (src)), DATA_AND_PITCH (dst->plane[0]), NPPI_BAYER_RGGB,
          NPPI_INTER_UNDEFINED, context);
}

PEER (bayer_to_rgba64)
{
  return peer_prepare (runner, 0) &&
      NPP (runner, nppiCFAToRGBA_16u_C1AC4R_Ctx, (const Npp16u *) DATA_AND_PITCH (src->plane[0]),
          size_of (src), all_of (size_of (src)), (Npp16u *) DATA_AND_PITCH (dst->plane[0]),
          NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, UINT16_MAX, context);
}
