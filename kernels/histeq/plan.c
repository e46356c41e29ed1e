#include "histeq/plan.h"

#include "luma/luma.h"

bool
cuv_histeq_plan (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvPlane *plane, CuvHisteqPlan *plan)
{
  const bool clahe = params->mode == CUV_HISTEQ_CLAHE, stretch = params->mode == CUV_HISTEQ_STRETCH;

  *plan = (CuvHisteqPlan){
    .mode = params->mode,
    .limited = params->limited,
    .depth = plane->depth,
    .levels = 1 << plane->depth,
    .tiles_x = clahe ? params->tiles_x : 1,
    .tiles_y = clahe ? params->tiles_y : 1,
    .strength = (int) lrint (params->strength * CUV_WEIGHT_ONE),
    .renewal = (int) lrint ((1 - params->smoothing) * CUV_WEIGHT_ONE),
  };

  /* As in OpenCV, a side that does divide still grows when the other does not. */
  const bool padded = plane->width % plan->tiles_x || plane->height % plan->tiles_y;
  plan->n_tiles = plan->tiles_x * plan->tiles_y;
  plan->width = plane->width / plan->tiles_x + padded;
  plan->height = plane->height / plan->tiles_y + padded;
  plan->limit = plan->area = plan->width * plan->height;
  if (clahe && params->clip_limit > 0 && params->clip_limit < plan->levels)
    plan->limit = (int) fmax (1, params->clip_limit * plan->area / plan->levels);
  plan->low_rank = cuv_percentile_rank (stretch ? params->low_percentile : 0, plan->area);
  plan->high_rank = cuv_percentile_rank (stretch ? params->high_percentile : 100, plan->area);
  if (params->smoothing == 0) {
    cuv_history_drop (&state->history);
    return true;
  }

  const double settings[] = { params->mode, params->limited, params->clip_limit, params->tiles_x,
    params->tiles_y, params->low_percentile, params->high_percentile, plane->depth };
  const CuvKey key[] = { { settings, sizeof settings } };
  const size_t size = plan->n_tiles * (sizeof (CuvBrightness) + plan->levels * sizeof (int32_t));

  plan->brightness = CUV_HISTORY_OPEN (runner, &state->history, size, key);
  if (!plan->brightness)
    return false;
  plan->smoothed = (int32_t *) (plan->brightness + plan->n_tiles);
  plan->restart = !state->history.follows;
  return true;
}

bool
cuv_histeq_yuv (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvSites *sites, const CuvImage *src, const CuvImage *dst)
{
  const CuvImage before = { 1, { src->plane[0] } }, after = { 1, { dst->plane[0] } };

  return CUV_RUN (cuv_histeq, runner, state, params, &before, &after) &&
      CUV_RUN (cuv_chroma, runner, sites, src, dst);
}

bool
cuv_histeq_rgb (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvRelight *relight, const CuvImage *components, const CuvImage *src, const CuvImage *dst)
{
#if CUV_HAVE_CUDA
  if (runner->cuda && src->n_planes == 1 && params->mode != CUV_HISTEQ_CLAHE)
    return cuv_histeq_packed_cuda (
        runner, state, params, relight, components->plane[0].data != src->plane[0].data, src, dst);
#endif

  CuvImage before = { .n_planes = 1 };
  const CuvPlane *luma = before.plane;
  if (!cuv_make_luma (runner, &state->luma, components, before.plane))
    return false;

  CuvImage after = before;
  after.plane[0].data = cuv_reserve (runner, &state->new_luma, luma->pitch * luma->height);
  return after.plane[0].data && CUV_RUN (cuv_histeq, runner, state, params, &before, &after) &&
      CUV_RUN (cuv_relight, runner, relight, luma, after.plane, src, dst);
}
