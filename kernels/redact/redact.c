#include "copy/copy.h"
#include "redact/blocks.h"

/* Covers of more than this many frames in all take their means from sums. */
#define MOST_FRAMES 4

static uint32_t
mean_of (const CuvPlane *plane, CuvRect rect)
{
  const int count = rect.width * rect.height;
  uint32_t color = 0;

  for (int c = 0; c < cuv_color_channels (plane); c++) {
    const CuvPlane block = cuv_crop (cuv_channel (*plane, c), rect);
    uint64_t sum = count / 2;

    for (int y = 0; y < block.height; y++)
      for (int x = 0; x < block.width; x++)
        sum += cuv_load (&block, cuv_row (&block, y), x);
    color |= cuv_to_color (plane, c, (uint32_t) (sum / count));
  }
  return color;
}

static void
find_means (const CuvRedactLayer *layer, const CuvCovers *covers)
{
  uint32_t *mean = layer->means;

  for (const CuvCover *cover = covers->covers; cover < covers->covers + covers->n_covers; cover++)
    for (int row = 0; row < cover->blocks[1]; row++)
      for (int column = 0; column < cover->blocks[0]; column++)
        *mean++ = mean_of (&layer->src, cuv_block_samples (layer, cover, column, row));
}

static void
find_sums (const CuvRedactLayer *layer)
{
  for (int c = 0; c < cuv_color_channels (&layer->src); c++) {
    const CuvPlane plane = cuv_channel (layer->src, c);

    for (int y = 0; y < plane.height; y++) {
      const uint32_t *above = y % layer->band ? cuv_sums_row (layer, c, y - 1) : NULL;
      uint32_t *row = cuv_sums_row (layer, c, y), sum = row[0] = 0;

      for (int x = 0; x < plane.width; x++) {
        sum += cuv_load (&plane, cuv_row (&plane, y), x);
        row[x + 1] = sum + (above ? above[x + 1] : 0);
      }
    }
  }
}

/* Beyond the cover, the blocks on its edge repeat. */
static uint32_t
color_of (const CuvRedactLayer *layer, const CuvCover *cover, int column, int row)
{
  column = cuv_clamp (column, 0, cover->blocks[0] - 1);
  row = cuv_clamp (row, 0, cover->blocks[1] - 1);
  if (layer->sums)
    return cuv_mean_from_sums (layer, cuv_block_samples (layer, cover, column, row));
  return layer->means ? layer->means[cover->first_block + row * cover->blocks[0] + column]
                      : layer->fill;
}

typedef struct {
  const CuvRedactLayers *layers;
  const CuvRedactLayer *layer;
  CuvPlane dst;
  bool blur;
  int y;
  /* Each sample of the row leads to the next that no cover has taken, so that hidden parts of
   * covers cost nothing. */
  int *unpainted;
} Row;

static int
next_unpainted (const Row *row, int x)
{
  int *next = row->unpainted;

  while (next[x] != x)
    x = next[x] = next[next[x]];
  return x;
}

/* Paints from x to the end of its block. Returns where to go on. */
static int
paint_block (const Row *row, const CuvCover *cover, int x)
{
  const CuvRedactLayer *layer = row->layer;
  const CuvPlane dst = row->dst;
  const int column = cuv_block_of (layer, cover, 0, x),
            line = cuv_block_of (layer, cover, 1, row->y);
  const int end = cuv_block_start (layer, cover, 0, column + 1);
  uint32_t colors[9] = { [4] = color_of (layer, cover, column, line) };
  float columns[3][3];

  for (int i = 0; row->blur && i < 9; i++)
    colors[i] = color_of (layer, cover, column + i % 3 - 1, line + i / 3 - 1);
  for (int c = 0; row->blur && c < cuv_color_channels (&dst); c++)
    cuv_blur_down (&dst, c, colors, cuv_block_phase (layer, cover, 1, line, row->y), columns[c]);

  for (; x < end; x = next_unpainted (row, x + 1)) {
    if (cover->masked && !cuv_is_marked (row->layers, layer, x, row->y))
      continue;
    row->unpainted[x] = x + 1;
    for (int c = 0; c < cuv_color_channels (&dst); c++)
      cuv_store (&dst, cuv_row (&dst, row->y) + c * dst.bytes, x,
          row->blur ? cuv_blur_across (columns[c], cuv_block_phase (layer, cover, 0, column, x))
                    : (int) cuv_from_color (&dst, c, colors[4]));
  }
  return x;
}

static void
paint_row (const Row *row, const CuvCovers *covers)
{
  for (int x = 0; x <= row->dst.width; x++)
    row->unpainted[x] = x;
  for (const CuvCover *cover = covers->covers; cover < covers->covers + covers->n_covers; cover++) {
    const CuvRect rect = cuv_cover_samples (row->layer, cover);

    if (row->y >= rect.y && row->y < rect.y + rect.height)
      for (int x = next_unpainted (row, rect.x); x < rect.x + rect.width;)
        x = paint_block (row, cover, x);
  }
}

bool
cuv_redact_c (CuvRunner *runner, CuvRedactState *state, const CuvRedact *params,
    const CuvImage *src, const CuvImage *dst)
{
  const int64_t pixels = (int64_t) src->plane[0].width * src->plane[0].height;
  int *unpainted =
      cuv_reserve_host (runner, &state->unpainted, (src->plane[0].width + 1) * sizeof (int));
  CuvCovers covers;
  CuvRedactLayers layers;

  if (!unpainted || !cuv_copy_c (runner, src, dst) ||
      !cuv_redact_plan_covers (runner, state, params, &covers) ||
      !cuv_redact_plan_layers (
          runner, params, &covers, covers.pixels > MOST_FRAMES * pixels, src, &layers))
    return false;

  for (int i = 0; i < src->n_planes; i++) {
    const CuvRedactLayer *layer = &layers.layer[i];
    Row row = { &layers, layer, dst->plane[i], params->method == CUV_REDACT_BLUR, 0, unpainted };

    if (layer->sums)
      find_sums (layer);
    if (layer->means)
      find_means (layer, &covers);
    for (; row.y < row.dst.height; row.y++)
      paint_row (&row, &covers);
  }
  return true;
}
