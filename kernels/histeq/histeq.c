#include "histeq/histeq.h"

#include <math.h>

#include "copy/copy.h"

typedef uint8_t Map[256];

CuvTileGrid
cuv_histeq_grid (const CuvHisteq *params, const CuvPlane *plane)
{
  const bool clahe = params->mode == CUV_HISTEQ_CLAHE;
  CuvTileGrid grid = { .tiles_x = clahe ? params->tiles_x : 1,
    .tiles_y = clahe ? params->tiles_y : 1 };
  /* As in OpenCV, a side that does divide still grows when the other does not. */
  const bool padded = plane->width % grid.tiles_x || plane->height % grid.tiles_y;

  grid.width = plane->width / grid.tiles_x + padded;
  grid.height = plane->height / grid.tiles_y + padded;
  grid.limit = grid.width * grid.height;
  if (params->clip_limit > 0 && params->clip_limit < 256)
    grid.limit = (int) fmax (1, params->clip_limit * grid.limit / 256);
  return grid;
}

static void
count_tile (
    const CuvPlane *src, const CuvTileGrid *grid, int tile, const Map expand, int *histogram)
{
  const int left = tile % grid->tiles_x * grid->width, top = tile / grid->tiles_x * grid->height;

  for (int y = top; y < top + grid->height; y++) {
    const uint8_t *row = cuv_row (src, cuv_border_index (y, src->height, CUV_BORDER_REFLECT101));

    for (int x = left; x < left + grid->width; x++)
      histogram[expand[row[cuv_border_index (x, src->width, CUV_BORDER_REFLECT101)]]]++;
  }
}

static uint8_t
scale_count (int count, float scale)
{
  return (uint8_t) cuv_clamp ((int) lrintf ((float) count * scale), 0, 255);
}

static void
make_global_map (const CuvTileGrid *grid, const int *histogram, Map map)
{
  int lowest = 0, sum = 0;

  while (!histogram[lowest])
    lowest++;
  const int others = grid->width * grid->height - histogram[lowest];
  for (int level = 0; level < 256; level++) {
    sum += level > lowest ? histogram[level] : 0;
    map[level] = others ? scale_count (sum, 255.0f / (float) others) : (uint8_t) level;
  }
}

static void
make_clipped_map (const CuvTileGrid *grid, const int *histogram, Map map)
{
  int excess = 0, sum = 0;

  for (int level = 0; level < 256; level++)
    excess += histogram[level] - cuv_clamp (histogram[level], 0, grid->limit);
  for (int level = 0; level < 256; level++) {
    sum += cuv_clamp (histogram[level], 0, grid->limit) + cuv_share_of_excess (level, excess);
    map[level] = scale_count (sum, 255.0f / (float) (grid->width * grid->height));
  }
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
blend_maps (Map *maps, int tiles_x, Between x, Between y, int level)
{
  Map *upper = maps + y.first * tiles_x, *lower = maps + y.second * tiles_x;

  return (int) lrintf (blend (blend (upper[x.first][level], upper[x.second][level], x.weight),
      blend (lower[x.first][level], lower[x.second][level], x.weight), y.weight));
}

bool
cuv_histeq_c (CuvRunner *runner, const CuvHisteq *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane *luma = &src->plane[0];
  const CuvTileGrid grid = cuv_histeq_grid (params, luma);
  const bool clahe = params->mode == CUV_HISTEQ_CLAHE;
  Map *maps = cuv_scratch_c (runner, sizeof (Map) * grid.tiles_x * grid.tiles_y);
  Map expand;

  if (!maps)
    return false;
  for (int value = 0; value < 256; value++)
    expand[value] = (uint8_t) cuv_expand_range (value, params->limited);

  for (int tile = 0; tile < grid.tiles_x * grid.tiles_y; tile++) {
    int histogram[256] = { 0 };

    count_tile (luma, &grid, tile, expand, histogram);
    (clahe ? make_clipped_map : make_global_map) (&grid, histogram, maps[tile]);
  }

  for (int y = 0; y < luma->height; y++) {
    const Between down = locate (y, grid.height, grid.tiles_y);
    const uint8_t *in = cuv_row (luma, y);
    uint8_t *out = cuv_row (&dst->plane[0], y);

    for (int x = 0; x < luma->width; x++) {
      const int level = expand[in[x]];
      const int mapped = clahe
          ? blend_maps (maps, grid.tiles_x, locate (x, grid.width, grid.tiles_x), down, level)
          : maps[0][level];

      out[x] = (uint8_t) cuv_compress_range (mapped, params->limited);
    }
  }
  cuv_pass_chroma (CUV_CHROMA_KEEP, src, dst);
  return true;
}
