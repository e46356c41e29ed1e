// The host does not wait to learn whether a frame has saturated pixels. It queues every round, and
// their kernels end at once if there are none.
#include "ftp/glints.h"
#include "ftp/steps.cuh"

template <auto step>
static __global__ void
glint_kernel (const __grid_constant__ CuvGlints job, int width, int height)
{
  wait_for_previous ();
  if (job.counts->any)
    sweep (width, height, [&] (int x, int y, int) { step (&job, x, y); });
}

static __global__ void
mark_kernel (const __grid_constant__ CuvGlints job)
{
  CuvGlintCounts counts = {};

  wait_for_previous ();
  if (!job.counts->any)
    return;
  sweep (job.picture.width, job.picture.height,
      [&] (int x, int y, int) { cuv_mark_glint (&job, x, y, &counts); });
  if (counts.saturated) {
    atomicAdd (&job.counts->saturated, counts.saturated);
    atomicAdd (&job.counts->off_crest, counts.off_crest);
  }
}

template <auto step>
static bool
launch (CuvRunner *runner, const CuvGlints &job, int width, int height)
{
  return chain_sweep (runner, glint_kernel<step>, width, height, job, width, height);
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

  bool ok =
      cuv_plan_glints (runner, &job) && launch_step<cuv_take_level> (runner, job, width, height);
  while (ok && job.round < CUV_GLINT_ROUNDS) {
    ok = launch<cuv_sum_fit_column> (runner, job, width, picture->nodes_y) &&
        launch<cuv_fit_node> (runner, job, picture->nodes_x, picture->nodes_y) &&
        chain_sweep (runner, mark_kernel, width, height, job);
    job.round++;
    ok = ok && launch<cuv_find_gap> (runner, job, width, height) &&
        launch<cuv_find_distance> (runner, job, width, height);
  }
  return ok;
}
