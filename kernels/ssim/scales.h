/* What both versions of SSIM share: the window, and the list of plane pairs to score. */
#pragma once

#include "ssim/ssim.h"

CUV_BEGIN_DECLS

#define CUV_SSIM_RADIUS 5
#define CUV_SSIM_SIDE 11
#define CUV_SSIM_SCALES 5
#define CUV_SSIM_MAX_PAIRS (CUV_SSIM_CHANNELS * CUV_SSIM_SCALES)

/* A halved plane holds the sums of 2x2 samples, which are exact, as uint32_t. */
typedef struct {
  CuvPlane plane[2];
  double c1, c2;
  int channel, scale;
  int finer; /* The pair that this one is the half of. */
} CuvSsimPair;

/* In the order of their scales. */
typedef struct {
  int count;
  CuvSsimPair pair[CUV_SSIM_MAX_PAIRS];
} CuvSsimPairs;

/* Over a pair's whole windows. */
typedef struct {
  double ssim, structure;
} CuvSsimMeans;

void cuv_ssim_window (double weights[CUV_SSIM_SIDE]);
CuvSsimPair cuv_ssim_pair (const CuvPlane *a, const CuvPlane *b);
/* Lists the pairs. The halved ones get room in the scratch memory, after `reserved` bytes for the
 * caller, and are not filled. Returns that memory, or NULL. */
void *cuv_ssim_list (CuvRunner *runner, size_t reserved, bool multiscale, const CuvImage *a,
    const CuvImage *b, CuvSsimPairs *pairs);
void cuv_ssim_score (
    const CuvSsimPairs *pairs, const CuvSsimMeans *means, int channels, CuvSsim *scores);

CUV_INLINE double
cuv_ssim_windows (const CuvPlane *plane)
{
  return (double) (plane->width - 2 * CUV_SSIM_RADIUS) * (plane->height - 2 * CUV_SSIM_RADIUS);
}

CUV_INLINE int
cuv_ssim_load (const CuvPlane *plane, int x, int y)
{
  const uint8_t *row = cuv_row (plane, y);

  return plane->bytes == 4 ? (int) ((const uint32_t *) row)[x] : cuv_load (plane, row, x);
}

CUV_INLINE void
cuv_ssim_halve_at (const CuvPlane *finer, const CuvPlane *half, int x, int y)
{
  ((uint32_t *) cuv_row (half, y))[x] = cuv_ssim_load (finer, 2 * x, 2 * y) +
      cuv_ssim_load (finer, 2 * x + 1, 2 * y) + cuv_ssim_load (finer, 2 * x, 2 * y + 1) +
      cuv_ssim_load (finer, 2 * x + 1, 2 * y + 1);
}

CUV_END_DECLS
