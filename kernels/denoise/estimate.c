#include "denoise/estimate.h"

bool
cuv_estimate_noise_c (CuvRunner *runner, const CuvDenoiseJob *job)
{
  for (int index = 0; index < job->n_components; index++) {
    const CuvPlane plane = cuv_component_of (&job->src, index);
    const int samples = cuv_noise_samples (&plane);
    int counts[CUV_NOISE_MEASURES][CUV_LOG_BINS] = { 0 }, bins[CUV_NOISE_MEASURES], usable = 0;
    float quantiles[CUV_NOISE_QUANTILES];

    for (int i = 0; i < samples; i++) {
      if (!cuv_bin_sample (job, index, i, bins))
        continue;
      usable++;
      for (int measure = 0; measure < CUV_NOISE_MEASURES; measure++)
        counts[measure][bins[measure]]++;
    }
    for (int i = 0; i < CUV_NOISE_QUANTILES; i++)
      quantiles[i] = cuv_log_quantile (
          cuv_noise_scale (cuv_measure_of (i)), counts[cuv_measure_of (i)], cuv_percent_of (i));
    cuv_update_noise (job, job->component[index].noise, quantiles, usable, samples);
  }
  return true;
}
