#include "peer.h"

/* Consecutive labels, without statistics. NPP needs tight rows, and labels the background too. */
PEER (labels)
{
  const NppiSize size = size_of (src);
  const int pixels = size.width * size.height, pitch = size.width * (int) sizeof (Npp32u);
  Npp8u *buffer = peer_prepare (runner, 0);
  Npp32u *map = cuv_scratch (runner, sizeof *map * pixels);
  int for_labels, for_numbers, count;

  if (!buffer || !map ||
      !NPP (runner, nppiLabelMarkersUFGetBufferSize_32u_C1R, size, &for_labels) ||
      !NPP (runner, nppiCompressMarkerLabelsGetBufferSize_32u_C1R, pixels, &for_numbers))
    return false;
  if ((size_t) for_labels > PEER_BUFFER_SIZE || (size_t) for_numbers > PEER_BUFFER_SIZE)
    return cuv_fail (runner, "NPP needs a larger buffer");
  return NPP (runner, nppiLabelMarkersUF_8u32u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), map, pitch,
             size, *(const int *) params == 8 ? nppiNormInf : nppiNormL1, buffer, context) &&
      NPP (runner, nppiCompressMarkerLabelsUF_32u_C1IR_Ctx, map, pitch, size, pixels, &count,
          buffer, context);
}
