#include "measures.h"
#include "peer.h"

/* Returns the scores of 8-bit planes, in device memory with tight rows, or NULL. */
static Npp32f *
score (CuvRunner *runner, CuvMetric metric, const CuvImage *src, const CuvPlane *tpl, size_t *bytes)
{
  const NppiSize size = size_of (src), window = { tpl->width, tpl->height };
  const int pitch = (size.width - window.width + 1) * (int) sizeof (Npp32f);
  size_t buffer_size = 0; /* Earlier NPPs write an int, which is the low half. */

  /* The header does not say which size the buffer is for, so it gets the largest. */
  if (!peer_prepare (runner, 0) ||
      !NPP (runner, nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx, size, (void *) &buffer_size,
          context))
    return NULL;

  *bytes = (size_t) pitch * (size.height - window.height + 1);
  const size_t room = (*bytes | 255) + 1;
  Npp32f *map = cuv_scratch (runner, room + buffer_size);
  if (!map)
    return NULL;

#define SCORE(function, ...)                                                                   \
  (NPP (runner, function, DATA_AND_PITCH (src->plane[0]), size, DATA_AND_PITCH (*tpl), window, \
       map, pitch, __VA_ARGS__)                                                                \
          ? map                                                                                \
          : NULL)
  switch (metric) {
    case CUV_MATCH_SQDIFF_NORMED:
      return SCORE (nppiSqrDistanceValid_Norm_8u32f_C1R_Ctx, context);
    case CUV_MATCH_CCORR:
      return SCORE (nppiCrossCorrValid_8u32f_C1R_Ctx, context);
    case CUV_MATCH_CCORR_NORMED:
      return SCORE (nppiCrossCorrValid_Norm_8u32f_C1R_Ctx, context);
    default:
      return SCORE (nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx, (Npp8u *) map + room, context);
  }
}

/* For the benchmark: the scores of a square from the frame's corner. One stands in for the best. */
PEER (match)
{
  const int side = *(const int *) params;
  const CuvPlane tpl = cuv_crop (src->plane[0], (CuvRect){ 0, 0, side, side });
  size_t bytes;
  const Npp32f *map = score (runner, CUV_MATCH_CCOEFF_NORMED, src, &tpl, &bytes);

  return map && peer_to_host (runner, map, sizeof *map);
}

PEER (match_map)
{
  const PeerMatchQuery *query = params;
  size_t bytes;
  const Npp32f *map = score (runner, query->metric, src, &query->tpl, &bytes);

  return map && cuv_download (runner, query->map, map, bytes, NULL);
}
