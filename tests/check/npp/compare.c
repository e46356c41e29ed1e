/* In all of these, dst is the second picture. */
#include "compare.h"
#include "peer.h"

#define BOTH(type)                                                                     \
  (type *) src->plane[0].data, (int) src->plane[0].pitch, (type *) dst->plane[0].data, \
      (int) dst->plane[0].pitch, size_of (src)
/* Calls the version for the pictures' depth. */
#define AT_DEPTH(name, suffix, ...)                                                      \
  (src->plane[0].bytes == 1 ? NPP (runner, name##_8u##suffix, BOTH (Npp8u), __VA_ARGS__) \
                            : NPP (runner, name##_16u##suffix, BOTH (Npp16u), __VA_ARGS__))
#define MEASURE(name, suffix, field) AT_DEPTH (name, suffix, &results->field, buffer, context)

/* A function that fails leaves NaN, and its message in the runner. The others still run. */
PEER (errors)
{
  uint8_t *scratch = peer_prepare (runner, 0);
  NppErrors *results = (NppErrors *) scratch;

  if (!scratch ||
      !CUV_CHECK (runner, cudaMemsetAsync, results, 0xff, sizeof *results, runner->stream))
    return false;

  Npp8u *buffer = scratch + 512;
  bool ok = MEASURE (nppiNormDiff_Inf, _C1R_Ctx, norm_inf);
  ok &= MEASURE (nppiNormDiff_L1, _C1R_Ctx, norm_l1);
  ok &= MEASURE (nppiNormDiff_L2, _C1R_Ctx, norm_l2);
  ok &= MEASURE (nppiNormRel_Inf, _C1R_Ctx, relative_inf);
  ok &= MEASURE (nppiNormRel_L1, _C1R_Ctx, relative_l1);
  ok &= MEASURE (nppiNormRel_L2, _C1R_Ctx, relative_l2);
  ok &= MEASURE (nppiDotProd, 64f_C1R_Ctx, dot);
  ok &= MEASURE (nppiMaximumError, _C1R_Ctx, max_error);
  ok &= MEASURE (nppiAverageError, _C1R_Ctx, mean_error);
  ok &= MEASURE (nppiMaximumRelativeError, _C1R_Ctx, max_relative_error);
  ok &= MEASURE (nppiAverageRelativeError, _C1R_Ctx, mean_relative_error);
  ok &= MEASURE (nppiQualityIndex, 32f_C1R_Ctx, quality_index);
  if (src->plane[0].bytes == 1) {
    ok &= NPP (runner, nppiMSE_8u_C1R_Ctx, BOTH (Npp8u), &results->mse, buffer, context);
    ok &= NPP (runner, nppiPSNR_8u_C1R_Ctx, BOTH (Npp8u), &results->psnr, buffer, context);
  }
  return cuv_download (runner, (NppErrors *) params, results, sizeof *results, NULL) && ok;
}

PEER (psnr)
{
  uint8_t *scratch = peer_prepare (runner, 0);

  return scratch &&
      NPP (runner, nppiPSNR_8u_C1R_Ctx, BOTH (Npp8u), (Npp32f *) scratch, scratch + 512, context) &&
      peer_to_host (runner, scratch, sizeof (Npp32f));
}

PEER (min_every)
{
  return peer_prepare (runner, 0) && AT_DEPTH (nppiMinEvery, _C1IR_Ctx, context);
}

PEER (max_every)
{
  return peer_prepare (runner, 0) && AT_DEPTH (nppiMaxEvery, _C1IR_Ctx, context);
}
