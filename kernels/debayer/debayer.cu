#include <utility>

#include "debayer/job.cuh"

bool
cuv_debayer_cuda (
    CuvRunner *runner, const CuvDebayer *params, const CuvPlane *src, const CuvImage *dst)
{
  const bool reversed = dst->plane[0].channels > 1 && dst->plane[2].data < dst->plane[0].data;
  const bool blue_first = params->pattern & 1, starts_green = blue_first != params->pattern >> 1;
  DebayerJob job = { *params, *src, { dst->plane[0], dst->plane[1], dst->plane[2] }, -starts_green,
    blue_first != (reversed && !params->mixes) };

  if (blue_first)
    std::swap (job.params.slopes[0], job.params.slopes[2]);
  if (reversed) {
    std::swap (job.params.matrix[0], job.params.matrix[2]);
    std::swap (job.out[0], job.out[2]);
  }

  const bool packed = launch_packed_bilinear (runner, job);
  cuv_note_method (runner, "demosaicing", packed ? "packed bytes" : "strips of floats");
  return (packed || launch_strips (runner, job)) && CUV_LAUNCHED (runner);
}
