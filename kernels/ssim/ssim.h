/* Structural similarity, after Wang, Bovik, Sheikh and Simoncelli (2004), and its multi-scale form,
 * after Wang, Simoncelli and Bovik (2003).
 *
 * An 11x11 Gaussian window with a sigma of 1.5 gives means, population variances and a covariance:
 *
 *   luminance = (2 mean_a mean_b + C1) / (mean_a^2 + mean_b^2 + C1),   C1 = (0.01 full scale)^2
 *   structure = (2 covariance + C2) / (variance_a + variance_b + C2),  C2 = (0.03 full scale)^2
 *
 * SSIM is the mean of their product over the windows that are whole. MS-SSIM halves the planes four
 * times by 2x2 means, dropping an odd row or column, and multiplies powers of each scale's mean
 * structure, or at the last its SSIM. A mean below zero counts as zero there.
 *
 * An image here has one plane per component. C works in doubles and CUDA in floats. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_SSIM_CHANNELS 3

/* Each is NaN if it was not asked for, or a side is too short: below 11, and below 176. */
typedef struct {
  double ssim, ms_ssim;
} CuvSsim;

/* scores has an entry for each plane. It is in host memory, and complete on return. */
bool cuv_ssim_c (
    CuvRunner *runner, bool multiscale, const CuvImage *a, const CuvImage *b, CuvSsim *scores);
bool cuv_ssim_cuda (
    CuvRunner *runner, bool multiscale, const CuvImage *a, const CuvImage *b, CuvSsim *scores);

/* Writes the product for the window around each sample to the first channel of dst, with 0 to 1
 * spread over its scale. The planes are reflected at their edges. */
bool cuv_ssim_map_c (CuvRunner *runner, const CuvPlane *a, const CuvPlane *b, const CuvPlane *dst);
bool cuv_ssim_map_cuda (
    CuvRunner *runner, const CuvPlane *a, const CuvPlane *b, const CuvPlane *dst);

CUV_END_DECLS
