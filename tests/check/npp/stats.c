#include "peer.h"

/* The results stay on the device, in the destination frame. */
PEER (stats)
{
  struct {
    Npp64f mean, stddev;
    NppiPoint min_at, max_at;
    Npp32s histogram[256];
    Npp8u min, max;
  } *results = (void *) dst->plane[0].data;
  Npp8u *buffer = peer_prepare (runner, 0);

  return buffer &&
      NPP (runner, nppiMean_StdDev_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          buffer, &results->mean, &results->stddev, context) &&
      NPP (runner, nppiMinMaxIndx_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          &results->min, &results->max, &results->min_at, &results->max_at, buffer, context) &&
      NPP (runner, nppiHistogramEven_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          results->histogram, 257, 0, 256, buffer, context);
}
