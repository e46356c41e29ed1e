#include "histeq/plan.h"

#include <string.h>

#include "copy/copy.h"

static void
count_tile (const CuvHisteqPlan *plan, CuvPlane src, int tile, const uint16_t *expand, int *counts)
{
  const int left = tile % plan->tiles_x * plan->width, top = tile / plan->tiles_x * plan->height;

  memset (counts, 0, plan->levels * sizeof *counts);
  for (int y = top; y < top + plan->height; y++) {
    const uint8_t *row = cuv_row (&src, cuv_border_index (y, src.height, CUV_BORDER_REFLECT101));

    for (int x = left, right = left + plan->width; x < right; x++)
      counts[expand[cuv_load (
          &src, row, cuv_border_index (x, src.width, CUV_BORDER_REFLECT101))]]++;
  }
}

/* Notes a level with this count and running sum, if one of the ranks falls on it. */
static void
note_ranks (const CuvHisteqPlan *plan, CuvTileSummary *tile, int level, int count, int sum)
{
  if (sum - count <= plan->low_rank && plan->low_rank < sum) {
    tile->low = level;
    tile->low_sum = sum;
  }
  if (sum - count <= plan->high_rank && plan->high_rank < sum)
    tile->high = level;
}

/* Returns the tile's share of the scene's change. */
static int64_t
make_lut (const CuvHisteqPlan *plan, int tile, const int *counts, uint16_t *lut)
{
  CuvTileSummary summary = { 0 };
  int64_t moments[2] = { 0 };
  int sum = 0;

  for (int level = 0; level < plan->levels; level++) {
    const int kept = cuv_clamp (counts[level], 0, plan->limit);

    sum += kept;
    note_ranks (plan, &summary, level, kept, sum);
    moments[0] += (int64_t) counts[level] * level;
    moments[1] += (int64_t) counts[level] * level * level;
  }
  cuv_spread_excess (plan, plan->area - sum, &summary);

  sum = 0;
  for (int level = 0; level < plan->levels; level++) {
    sum += cuv_clamp (counts[level], 0, plan->limit);
    lut[level] = (uint16_t) cuv_lut_level (plan, &summary, level, sum);
  }
  return plan->smoothed ? cuv_scene_change (plan, tile, moments[0], moments[1]) : 0;
}

/* The two tiles whose centres lie around a position, and the second one's weight. */
typedef struct {
  int first, second;
  float weight;
} Between;

static Between
locate (int position, int tile_size, int tiles)
{
  const float at = (float) position * (1.0f / (float) tile_size) - 0.5f;
  const int first = at < 0 ? -1 : (int) at;

  return (Between){ cuv_clamp (first, 0, tiles - 1), cuv_clamp (first + 1, 0, tiles - 1),
    at - (float) first };
}

static float
blend (float first, float second, float weight)
{
  return first * (1.0f - weight) + second * weight;
}

static int
blend_luts (const CuvHisteqPlan *plan, const uint16_t *entries, Between x, Between y)
{
  const uint16_t *upper = entries + y.first * plan->tiles_x * plan->levels;
  const uint16_t *lower = entries + y.second * plan->tiles_x * plan->levels;
  const int left = x.first * plan->levels, right = x.second * plan->levels;

  return (int) lrintf (blend (blend (upper[left], upper[right], x.weight),
      blend (lower[left], lower[right], x.weight), y.weight));
}

static void
apply_luts (
    CuvHisteqPlan plan, const uint16_t *expand, const uint16_t *luts, CuvPlane src, CuvPlane dst)
{
  for (int y = 0; y < src.height; y++) {
    const Between down = locate (y, plan.height, plan.tiles_y);

    for (int x = 0; x < src.width; x++) {
      const int value = cuv_load (&src, cuv_row (&src, y), x);
      const int level = plan.mode == CUV_HISTEQ_CLAHE
          ? blend_luts (&plan, luts + expand[value], locate (x, plan.width, plan.tiles_x), down)
          : luts[expand[value]];

      cuv_store (&dst, cuv_row (&dst, y), x, cuv_histeq_finish (&plan, value, level));
    }
  }
}

bool
cuv_histeq_c (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvImage *src, const CuvImage *dst)
{
  CuvHisteqPlan plan;
  int64_t change = 0;

  if (!cuv_histeq_plan (runner, state, params, src->plane, &plan))
    return false;
  int *counts =
      cuv_scratch (runner, plan.levels * (sizeof (int) + (1 + plan.n_tiles) * sizeof (uint16_t)));
  if (!counts)
    return false;

  uint16_t *expand = (uint16_t *) (counts + plan.levels), *luts = expand + plan.levels;
  for (int value = 0; value < plan.levels; value++)
    expand[value] = (uint16_t) cuv_expand_range (&plan, value);
  for (int tile = 0; tile < plan.n_tiles; tile++) {
    count_tile (&plan, src->plane[0], tile, expand, counts);
    change += make_lut (&plan, tile, counts, luts + tile * plan.levels);
  }
  for (int i = 0; plan.smoothed && i < plan.n_tiles * plan.levels; i++)
    luts[i] = (uint16_t) cuv_smooth_entry (&plan, i, luts[i], change > 0);

  apply_luts (plan, expand, luts, src->plane[0], dst->plane[0]);
  return cuv_pass_c (runner, CUV_CHROMA_KEEP, src, dst);
}
