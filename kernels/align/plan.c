#include "align/plan.h"

/* The search takes the first level on which the region has no more samples than this, or a higher
 * one if there are many shifts and the region keeps enough. */
#define MOST_SAMPLES 6000
#define FEWEST_SAMPLES 500
#define FEWEST_ROWS 8
#define USUAL_WORK 1.2e7
/* How far the region's corners move from one view to the next, in samples. */
#define VIEW_STEP 2.0

/* Limits of memory, of time, and of 32-bit sums. */
#define MOST_ENTRIES 3e7
#define MOST_WORK 2e11
#define MOST_VIEW_SAMPLES 130000

/* More would not make a pose any better. */
#define MOST_CELLS 8448
#define HIGHEST_LEVEL 14 /* The largest frame is one sample there. */
#define FIRST_GUESSES 16
#define FINALISTS 4

static CuvGrid
grid_at (const CuvCanvas *canvas, int level)
{
  const double side = ldexp (1, level);

  return (CuvGrid){ { (float) (1 / (side * canvas->shape)), (float) (1 / side) },
    { (float) (canvas->width / (2 * side) - 0.5), (float) (canvas->height / (2 * side) - 0.5) } };
}

static CuvLevel
level_of (const CuvAlign *params, float *pyramid, int level)
{
  return cuv_pyramid_level (pyramid, params->canvas.width, params->canvas.height, level);
}

/* The marks are on level 1, so their own levels count from there. */
static CuvMarks
marks_at (const CuvAlign *params, int level)
{
  const int width = cuv_div_up (params->canvas.width, 2),
            height = cuv_div_up (params->canvas.height, 2);
  const int own = params->marks ? cuv_clamp (level - 1, 1, cuv_pyramid_top (width, height)) : 0;

  return (CuvMarks){ cuv_pyramid_level (params->marks, width, height, own),
    grid_at (&params->canvas, own + 1) };
}

static CuvPoint
middle_of (const CuvAlign *params)
{
  const CuvRect *region = &params->region;
  const CuvCanvas *canvas = &params->canvas;

  return cuv_point ((float) ((region->x + (region->width - canvas->width) / 2.0) * canvas->shape),
      (float) (region->y + (region->height - canvas->height) / 2.0));
}

static double
radius_of (const CuvAlign *params)
{
  return hypot (params->region.width * params->canvas.shape, params->region.height) / 2;
}

static CuvRect
shifts_at (const CuvAlign *params, int level)
{
  const int x = (int) (params->max_shift * params->canvas.width / (1 << level) + 0.5),
            y = (int) (params->max_shift * params->canvas.height / (1 << level) + 0.5);
  const int left = -x & -4;

  return (CuvRect){ left, -y, (x - left + 4) & -4, 2 * y + 1 };
}

static double
samples_at (const CuvAlign *params, int level)
{
  return (double) (params->region.width >> level) * (params->region.height >> level);
}

static bool
can_search (const CuvAlign *params, int level, int fewest_samples)
{
  return samples_at (params, level) >= fewest_samples &&
      params->region.width >> level >= FEWEST_ROWS && params->region.height >> level >= FEWEST_ROWS;
}

static int
choose_level (const CuvAlign *params)
{
  for (int level = 1;; level++) {
    const CuvRect shifts = shifts_at (params, level);
    const double samples = samples_at (params, level);

    if (!can_search (params, level + 1, FEWEST_SAMPLES) ||
        (samples <= MOST_SAMPLES && samples * shifts.width * shifts.height <= USUAL_WORK))
      return level;
  }
}

/* An odd number of steps, which leave at most half of `wanted` to either end of the range. */
static int
divide_range (double range, double wanted, double *step)
{
  const int count = 2 * (int) ceil (range / wanted - 0.5) + 1;

  *step = 2 * range / count;
  return count;
}

static CuvPoint
turn_of (const CuvStage *stage, int index)
{
  const int angles = stage->search.angles, angle = index % angles - angles / 2,
            scale = index / angles - stage->search.scales / 2;
  const double size = exp (scale * stage->scale_step);

  return cuv_point ((float) (size * cos (angle * stage->angle_step)),
      (float) (size * sin (angle * stage->angle_step)));
}

/* Half of the turned region's width and height, in samples. */
static CuvPoint
reach_of (const CuvAlign *params, const CuvStage *stage, CuvPoint turn)
{
  const float x = (float) (params->region.width * params->canvas.shape / 2),
              y = (float) params->region.height / 2;
  const CuvPoint per_unit = stage->search.grid.per_unit;

  return cuv_point ((fabsf (turn.x) * x + fabsf (turn.y) * y) * per_unit.x,
      (fabsf (turn.y) * x + fabsf (turn.x) * y) * per_unit.y);
}

CuvView
cuv_plan_view (const CuvAlign *params, const CuvStage *stage, int index)
{
  const CuvPoint turn = turn_of (stage, index), reach = reach_of (params, stage, turn);
  const CuvPoint middle = cuv_sample_of (
      &stage->search.grid, cuv_move_point (cuv_point (0, 0), turn, middle_of (params)));

  return (CuvView){ turn, (int) ceilf (middle.x - reach.x) & -4, (int) ceilf (middle.y - reach.y) };
}

static void
place_views (const CuvAlign *params, CuvStage *stage)
{
  CuvSearch *job = &stage->search;
  int left = INT32_MAX, top = INT32_MAX, right = INT32_MIN, bottom = INT32_MIN;

  for (int i = 0; i < job->angles * job->scales; i++) {
    const CuvView view = cuv_plan_view (params, stage, i);
    const CuvPoint reach = reach_of (params, stage, view.turn);

    job->width = cuv_clamp ((int) (2 * reach.x) + 4, job->width, INT32_MAX);
    job->height = cuv_clamp ((int) (2 * reach.y) + 1, job->height, INT32_MAX);
    left = view.x < left ? view.x : left;
    top = view.y < top ? view.y : top;
    right = view.x > right ? view.x : right;
    bottom = view.y > bottom ? view.y : bottom;
  }
  job->width = cuv_div_up (job->width, CUV_DETAIL_RUN) * CUV_DETAIL_RUN;
  job->field = (CuvRect){ left + job->shifts.x, top + job->shifts.y,
    right - left + job->shifts.width + job->width,
    bottom - top + job->shifts.height + job->height };
}

static bool
plan_stage (const CuvAlign *params, CuvStage *stage)
{
  CuvSearch *job = &stage->search;
  const double step = fmax (VIEW_STEP * (1 << stage->level) / radius_of (params), 1e-3);

  job->grid = grid_at (&params->canvas, stage->level);
  job->shifts = shifts_at (params, stage->level);
  job->angles = divide_range (
      params->model == CUV_ALIGN_TRANSLATION ? 0 : params->max_angle, step, &stage->angle_step);
  job->scales = divide_range (params->model == CUV_ALIGN_SIMILARITY ? log (params->max_scale) : 0,
      step, &stage->scale_step);

  const double views = (double) job->angles * job->scales,
               scores = views * job->shifts.width * job->shifts.height;
  if (scores > MOST_ENTRIES)
    return false;
  place_views (params, stage);

  const double samples = (double) job->width * job->height;
  return samples <= MOST_VIEW_SAMPLES && scores * samples <= MOST_WORK &&
      (double) job->field.width * job->field.height + views * samples <= MOST_ENTRIES;
}

/* A fine pattern that repeats has more peaks than there are guesses. A first stage, one level up,
 * does not see the pattern, but only how its parts differ. */
int
cuv_plan_stages (const CuvAlign *params, CuvStage stages[CUV_ALIGN_STAGES])
{
  const int level = choose_level (params);
  const bool has_first = can_search (params, level + 1, FEWEST_SAMPLES / 2);

  stages[0] = (CuvStage){ .level = level + 1, .search.most = FIRST_GUESSES };
  stages[has_first] = (CuvStage){
    .level = level, .search = { .adds = has_first, .most = CUV_MAX_GUESSES }, .last = true
  };
  return plan_stage (params, &stages[has_first]) && (!has_first || plan_stage (params, stages))
      ? 1 + has_first
      : 0;
}

static CuvDetailSource
source_of (const CuvAlign *params, float *pyramid, int level, int coarse, CuvRect part)
{
  const float side = (float) (1 << level);

  return (CuvDetailSource){ level_of (params, pyramid, level), level_of (params, pyramid, coarse),
    { (float) part.x / side - 0.5f, (float) part.y / side - 0.5f },
    { (float) (part.x + part.width) / side - 0.5f, (float) (part.y + part.height) / side - 0.5f },
    .marks = { .level.data = NULL } };
}

void
cuv_plan_sources (const CuvAlign *params, CuvStage *stage, float *reference, float *frame)
{
  const CuvCanvas *canvas = &params->canvas;
  const int coarse =
      cuv_clamp (stage->level + 1, 1, cuv_pyramid_top (canvas->width, canvas->height));

  stage->search.coarse_grid = grid_at (canvas, coarse);
  stage->search.source[0] = source_of (
      params, frame, stage->level, coarse, (CuvRect){ 0, 0, canvas->width, canvas->height });
  stage->search.source[1] = source_of (params, reference, stage->level, coarse, params->region);
  stage->search.source[1].marks = marks_at (params, stage->level + 1);
}

static CuvPass
pass_at (const CuvAlign *params, int level, float *reference, float *frame, int stride)
{
  const CuvRect *region = &params->region;
  CuvPass pass = { level_of (params, reference, level), level_of (params, frame, level),
    .grid = grid_at (&params->canvas, level), .pivot = middle_of (params),
    .marks = marks_at (params, level + 2), .radius = (float) radius_of (params),
    .unit = 1.0f / (float) ((1 << params->depth) - 1) };
  /* The outermost samples of a level are partly made of the repeated edge. */
  const int x = cuv_clamp (cuv_div_up (region->x, 1 << level), 2, INT32_MAX),
            y = cuv_clamp (cuv_div_up (region->y, 1 << level), 2, INT32_MAX);

  pass.box = (CuvRect){ x, y,
    cuv_clamp ((region->x + region->width) >> level, 0, pass.reference.width - 2) - x,
    cuv_clamp ((region->y + region->height) >> level, 0, pass.reference.height - 2) - y };
  do {
    pass.stride = stride++;
    pass.across = cuv_div_up (pass.box.width, pass.stride);
    pass.down = cuv_div_up (pass.box.height, pass.stride);
  } while (pass.across * pass.down > MOST_CELLS);
  return pass;
}

/* All guesses go through the search's level. In the last stage half of them may go through the next
 * level, and the best few through the one after that. */
static int
guesses_after (const CuvStage *stage, int level)
{
  if (!stage->last)
    return FINALISTS;
  if (level == 1 || level < stage->level - 1)
    return 1;
  return level == stage->level ? CUV_MAX_GUESSES / 2 : FINALISTS;
}

static int
steps_on (int level, int top, int guesses)
{
  if (level == top)
    return level == 1 ? 8 : 5;
  return guesses > 1 ? 3 : 2;
}

static float
slop_of (bool is_top, int step)
{
  if (is_top && step < 3)
    return 0.5f;
  return step == 0 ? 0.25f : 0.15f;
}

/* A pass scores the poses that it starts from, so the last of a level is the one that chooses. */
int
cuv_plan_passes (
    const CuvAlign *params, const CuvStage *stage, float *reference, float *frame, CuvPass *passes)
{
  const int top = cuv_clamp (stage->level, 1, HIGHEST_LEVEL);
  int count = 0, guesses = stage->search.most;

  for (int level = top; level >= (stage->last ? 1 : top); level--) {
    const int steps = steps_on (level, top, guesses);
    CuvPass pass =
        pass_at (params, level, reference, frame, level == top ? CUV_CELL_SIDE / 2 : CUV_CELL_SIDE);

    for (int step = 0; step < steps; step++) {
      pass.guesses = guesses;
      pass.keep = guesses = step == steps - 1 ? guesses_after (stage, level) : guesses;
      pass.scores = step == steps - 1;
      pass.is_fine = pass.scores && (level < top || level == 1);
      pass.slop = slop_of (level == top, step);
      /* The first finds the contrast and the noise. */
      pass.unknowns = count ? 2 + (int) params->model : 0;
      passes[count++] = pass;
    }
  }
  return count;
}
