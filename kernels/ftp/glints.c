#include "ftp/glints.h"

#define MOST_ZONE_REACH 6

bool
cuv_plan_glints (CuvRunner *runner, CuvGlints *job)
{
  const CuvFringePicture *picture = &job->picture;

  job->halo = cuv_clamp ((int) lrintf (picture->period / 2), 2, CUV_MAX_HALO);

  /* From a saturated pixel to the last column that the fit of a marked pixel reads. */
  const int reach = (CUV_GLINT_ROUNDS - 1) * job->halo + picture->spacing +
      (int) ceilf (CUV_FIT_PERIODS * picture->period);
  while (MOST_ZONE_REACH << job->zone_bits < reach)
    job->zone_bits++;
  job->zone_reach = cuv_div_up (reach, 1 << job->zone_bits);
  job->zones_x = cuv_div_up (picture->width, 1 << job->zone_bits);
  job->zones_y = cuv_div_up (picture->height, 1 << job->zone_bits);

  const size_t pixels = (size_t) picture->width * picture->height,
               columns = (size_t) picture->width * picture->nodes_y,
               nodes = (size_t) picture->nodes_x * picture->nodes_y,
               zones = (size_t) job->zones_x * job->zones_y;
  job->columns = cuv_scratch (runner,
      sizeof (CuvFitSums) * columns + sizeof (CuvFit) * nodes + sizeof (CuvGlintCounts) +
          2 * zones + 2 * pixels);
  if (!job->columns)
    return false;
  job->fits = (CuvFit *) (job->columns + columns);
  job->counts = (CuvGlintCounts *) (job->fits + nodes);
  job->seeds = (uint8_t *) (job->counts + 1);
  job->zones = job->seeds + zones;
  job->gaps = job->zones + zones;
  job->distances = job->gaps + pixels;
  return cuv_fill (runner, job->counts, 0, sizeof *job->counts + zones);
}

static void
mark (const CuvGlints *job, int x, int y)
{
  cuv_mark_glint (job, x, y, job->counts);
}

bool
cuv_fill_glints_c (
    CuvRunner *runner, const CuvPlane *luma, int white, const CuvFringePicture *picture)
{
  const int width = picture->width, height = picture->height;
  CuvGlints job = { .luma = *luma, .white = white, .picture = *picture };

  if (!cuv_plan_glints (runner, &job))
    return false;
  CUV_SWEEP_C (cuv_take_level, &job, width, height);
  if (!job.counts->any)
    return true;
  CUV_SWEEP_C (cuv_find_zone, &job, job.zones_x, job.zones_y);
  CUV_SWEEP_C (cuv_clear_distance, &job, width, height);
  while (job.round < CUV_GLINT_ROUNDS) {
    CUV_SWEEP_C (cuv_sum_fit_column, &job, width, picture->nodes_y);
    CUV_SWEEP_C (cuv_fit_node, &job, picture->nodes_x, picture->nodes_y);
    CUV_SWEEP_C (mark, &job, width, height);
    job.round++;
    CUV_SWEEP_C (cuv_find_gap, &job, width, height);
    CUV_SWEEP_C (cuv_find_distance, &job, width, height);
  }
  return true;
}
