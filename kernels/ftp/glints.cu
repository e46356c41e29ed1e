// The host does not wait to learn whether a frame has saturated pixels. All rounds are one kernel,
// which ends at once if there are none.
#include "core/together.cuh"
#include "ftp/glints.h"
#include "ftp/steps.cuh"

template <auto step>
static __device__ __forceinline__ void
run (const CuvGlints &job, int width, int height)
{
  sweep (width, height, [&] (int x, int y, int) { step (&job, x, y); });
  wait_for_all ();
}

static __device__ __forceinline__ void
mark (const CuvGlints &job)
{
  CuvGlintCounts counts = {};

  sweep (job.picture.width, job.picture.height,
      [&] (int x, int y, int) { cuv_mark_glint (&job, x, y, &counts); });
  if (counts.saturated) {
    atomicAdd (&job.counts->saturated, counts.saturated);
    atomicAdd (&job.counts->off_crest, counts.off_crest);
  }
  wait_for_all ();
}

static __global__ void
__launch_bounds__ (SWEEP_THREADS, 4) rounds_kernel (CuvGlints job)
{
  const CuvFringePicture &picture = job.picture;

  if (!job.counts->any)
    return;
  sweep (job.zones_x, job.zones_y, [&] (int x, int y, int) { cuv_find_zone (&job, x, y); });
  run<cuv_clear_distance> (job, picture.width, picture.height);
  while (job.round < CUV_GLINT_ROUNDS) {
    run<cuv_sum_fit_column> (job, picture.width, picture.nodes_y);
    run<cuv_fit_node> (job, picture.nodes_x, picture.nodes_y);
    mark (job);
    job.round++;
    run<cuv_find_gap> (job, picture.width, picture.height);
    run<cuv_find_distance> (job, picture.width, picture.height);
  }
}

bool
cuv_fill_glints_cuda (
    CuvRunner *runner, const CuvPlane *luma, int white, const CuvFringePicture *picture)
{
  const int width = picture->width, height = picture->height;
  CuvGlints job = {};

  job.luma = *luma;
  job.white = white;
  job.picture = *picture;
  return cuv_plan_glints (runner, &job) &&
      launch_step<cuv_take_level> (runner, job, width, height) &&
      launch_together (runner, rounds_kernel, sweep_blocks (width, height), SWEEP_THREADS, job);
}
