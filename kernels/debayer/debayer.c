/* Row by row. Each step keeps its last few rows, and runs behind the step before it by as many rows
 * as it reads ahead. */
#include "debayer/steps.h"

#define KEPT 8 /* Rows. */
#define MARGIN CUV_DIRECTIONAL_REACH

/* All but the level are only for sites. */
typedef struct {
  float level, difference;
  CuvEstimate across, down;
} Sample;

typedef struct {
  const CuvDebayer *params;
  int width, height;
  Sample *samples;
} Mosaic;

static Sample *
row_at (const Mosaic *mosaic, int y)
{
  return mosaic->samples + (ptrdiff_t) ((y + KEPT) % KEPT) * (mosaic->width + 2 * MARGIN) + MARGIN;
}

/* 0, 1 or 2 for red, green or blue. */
static int
color_at (const Mosaic *mosaic, int x, int y)
{
  const int pattern = (int) mosaic->params->pattern;

  return ((x ^ pattern) & 1) + ((y ^ pattern >> 1) & 1);
}

static int
first_site (const Mosaic *mosaic, int x, int y)
{
  return x + (color_at (mosaic, x, y) == 1);
}

static void
read_row (const Mosaic *mosaic, const CuvPlane *src, int y)
{
  const CuvDebayer *params = mosaic->params;
  const uint8_t *from = cuv_row (src, cuv_border_index (y, src->height, CUV_BORDER_REFLECT101));
  Sample *row = row_at (mosaic, y);

  for (int x = -MARGIN; x < src->width + MARGIN; x++) {
    const ptrdiff_t at = cuv_border_index (x, src->width, CUV_BORDER_REFLECT101);
    const int sample = params->big_endian
        ? cuv_clamp (from[2 * at] << 8 | from[2 * at + 1], 0, cuv_full_scale (src))
        : cuv_load (src, from, (int) at);

    row[x].level = cuv_debayer_level (
        params, cuv_difference (sample, params->black), params->slopes[color_at (mosaic, x, y)]);
    if (params->roots)
      row[x].level = cuv_debayer_root (params, row[x].level);
  }
}

static void
estimate_row (const Mosaic *mosaic, int y)
{
  Sample *row = row_at (mosaic, y);
  const Sample *rows[7];

  for (int i = 0; i < 7; i++)
    rows[i] = row_at (mosaic, y + i - 3);
  for (int x = first_site (mosaic, -2, y); x < mosaic->width + 2; x += 2) {
    float across[7], down[7];

    for (int i = 0; i < 7; i++) {
      across[i] = row[x + i - 3].level;
      down[i] = rows[i][x].level;
    }
    row[x].across = cuv_debayer_estimate (across);
    row[x].down = cuv_debayer_estimate (down);
  }
}

/* Sums of a field over the neighbours of x, in three rows with these names. */
#define BESIDE(row, field) ((row)[x - 1].field + (row)[x + 1].field)
#define ABOVE_AND_BELOW(field) (above[x].field + below[x].field)
#define DIAGONAL(field) (BESIDE (above, field) + BESIDE (below, field))

static void
blend_row (const Mosaic *mosaic, int y)
{
  const Sample *above = row_at (mosaic, y - 1), *below = row_at (mosaic, y + 1);
  Sample *row = row_at (mosaic, y);

  for (int x = first_site (mosaic, -1, y); x < mosaic->width + 1; x += 2) {
    const float greens[] = { row[x - 1].level, row[x + 1].level, above[x].level, below[x].level };
    const float difference = cuv_debayer_blend (mosaic->params, row[x].across,
        DIAGONAL (across.change), row[x].down, DIAGONAL (down.change));

    row[x].difference = cuv_debayer_limit (difference, row[x].level, greens);
  }
}

static void
interpolate (const Mosaic *mosaic, int x, int y, float color[3])
{
  const Sample *above = row_at (mosaic, y - 1), *row = row_at (mosaic, y),
               *below = row_at (mosaic, y + 1);
  const bool bilinear = mosaic->params->method == CUV_DEBAYER_BILINEAR;
  /* The colours of this row's sites, and of the next row's. */
  const int own = color_at (mosaic, first_site (mosaic, x, y), y), other = 2 - own;

  if (color_at (mosaic, x, y) == 1) {
    color[1] = row[x].level;
    color[own] = bilinear ? BESIDE (row, level) / 2 : color[1] - BESIDE (row, difference) / 2;
    color[other] =
        bilinear ? ABOVE_AND_BELOW (level) / 2 : color[1] - ABOVE_AND_BELOW (difference) / 2;
  } else {
    color[own] = row[x].level;
    color[1] = bilinear ? (BESIDE (row, level) + ABOVE_AND_BELOW (level)) / 4
                        : color[own] + row[x].difference;
    color[other] = bilinear ? DIAGONAL (level) / 4 : color[1] - DIAGONAL (difference) / 4;
  }
}

static void
write_row (const Mosaic *mosaic, const CuvImage *dst, int y)
{
  const CuvDebayer *params = mosaic->params;
  const CuvPlane alpha = cuv_channel (dst->plane[1], dst->plane[1].channels == 4 ? 2 : 0);

  for (int x = 0; x < mosaic->width; x++) {
    float color[3];

    if (params->method == CUV_DEBAYER_BILINEAR)
      interpolate (mosaic, cuv_debayer_inner (x, mosaic->width),
          cuv_debayer_inner (y, mosaic->height), color);
    else
      interpolate (mosaic, x, y, color);
    for (int c = 0; params->roots && c < 3; c++)
      color[c] = cuv_debayer_square (params, color[c]);

    for (int c = 0; c < 3; c++) {
      const float value = params->mixes ? cuv_debayer_mix (params->matrix[c], color) : color[c];

      cuv_store (&dst->plane[c], cuv_row (&dst->plane[c], y), x,
          params->curve.straight ? cuv_debayer_round (params, value)
                                 : cuv_debayer_raise (params, params->octaves, value));
    }
    if (alpha.channels == 4)
      cuv_store (&alpha, cuv_row (&alpha, y), x, cuv_full_scale (&alpha));
  }
}

bool
cuv_debayer_c (
    CuvRunner *runner, const CuvDebayer *params, const CuvPlane *src, const CuvImage *dst)
{
  const bool directional = params->method == CUV_DEBAYER_DIRECTIONAL;
  const Mosaic mosaic = { params, src->width, src->height,
    cuv_scratch (runner, sizeof (Sample) * KEPT * (src->width + 2 * MARGIN)) };

  if (!mosaic.samples)
    return false;
  for (int y = -2 * MARGIN; y < src->height; y++) {
    read_row (&mosaic, src, y + MARGIN);
    if (directional && y + 2 >= -2)
      estimate_row (&mosaic, y + 2);
    if (directional && y + 1 >= -1)
      blend_row (&mosaic, y + 1);
    if (y >= 0)
      write_row (&mosaic, dst, y);
  }
  return true;
}
