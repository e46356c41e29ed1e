#include "motion/join.h"
#include "motion/view.h"

static void
reduce (const CuvMotionJob *job)
{
  for (int y = 0; y < job->down; y++) {
    for (int x = 0; x < job->across; x++) {
      float means[3] = { 0 };

      cuv_reduce_cell (job, x, y, means);
      cuv_keep_cell (job, x, y, means);
    }
  }
}

static void
measure_light (const CuvMotionJob *job)
{
  float found[CUV_MEDIANS];

  for (int median = 0; median < CUV_MEDIANS; median++) {
    int counts[CUV_LOG_BINS] = { 0 }, total = 0, dead = 0;

    for (int i = 0; i < CUV_LIGHT_SAMPLES; i++) {
      const int bin = cuv_light_bin (job, median, i);

      dead += bin == CUV_DEAD_BIN;
      if (bin >= 0) {
        counts[bin]++;
        total++;
      }
    }
    found[median] = !cuv_are_enough (total, dead)
        ? CUV_UNKNOWN_MEDIAN
        : cuv_log_quantile (cuv_light_scale (median), counts, 50);
  }
  for (int median = 0; median < CUV_MEDIANS; median++)
    job->scene->medians[median] = cuv_settle_median (job->scene, found, median);
}

static void
join (const CuvMotionJob *job, int pass, const uint8_t *from, uint8_t *to)
{
  for (int y = 0; y < job->down; y++) {
    for (int x = 0; x < job->across; x++) {
      int sum = 0;

      for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
          sum += cuv_join_term (from[cuv_clamp (y + j, 0, job->down - 1) * job->across +
              cuv_clamp (x + i, 0, job->across - 1)]);
      to[y * job->across + x] = cuv_join_pass (pass, from[y * job->across + x], sum);
    }
  }
}

bool
cuv_motion_steps_c (CuvRunner *runner, const CuvMotionJob *job)
{
  CuvMotionScene *scene = job->scene;

  reduce (job);
  measure_light (job);
  scene->onsets = 0;
  for (int y = 0; y < job->down; y++)
    for (int x = 0; x < job->across; x++)
      scene->onsets += cuv_compare_cell (job, scene, x, y);

  join (job, 0, job->scores, job->mask);
  join (job, 1, job->mask, job->scores);
  join (job, 2, job->scores, job->mask);
  for (int i = 0; i < job->across * job->down; i++)
    job->mask[i] &= !cuv_is_ignored (job, i) && !cuv_is_new_scene (job, scene);
  cuv_count_frame (job);
  return true;
}

bool
cuv_motion_draw_c (
    CuvRunner *runner, const CuvMotionJob *job, const uint32_t *bits, const CuvImage *dst)
{
  for (int c = 0; c < (bits ? 1 : job->n_components); c++) {
    const CuvPlane plane = cuv_component_of (dst, c);

    for (int y = 0; y < plane.height; y++)
      for (int x = 0; x < plane.width; x++)
        cuv_view_at (job, bits, dst, c, x, y);
  }
  return true;
}
