#include "denoise/temporal.h"

#include "copy/copy.h"

#define TILE_CELLS (CUV_TILE_ACROSS * CUV_TILE_DOWN)

static void
store_cell (const CuvComponent *component, const CuvPlane *dst, int x, int y, const float *means)
{
  for (int i = 0; i < CUV_CELL_SAMPLES; i++) {
    const size_t at = cuv_mean_index (component, dst->bytes, y * component->across + x, i);
    const int column = CUV_CELL * x + i % CUV_CELL, row = CUV_CELL * y + i / CUV_CELL;

    if (dst->bytes == 1)
      ((uint16_t *) component->means)[at] = (uint16_t) lrintf (means[i] * 256);
    else
      ((float *) component->means)[at] = means[i];
    if (column < dst->width && row < dst->height)
      cuv_store (dst, cuv_row (dst, row), column, (int) lrintf (means[i]));
  }
}

static void
filter_tile (const CuvDenoiseJob *job, float strength, int index, int left, int top)
{
  const CuvComponent *component = &job->component[index];
  const CuvPlane src = cuv_component_of (&job->src, index),
                 dst = cuv_component_of (&job->dst, index);
  const int across = cuv_clamp (component->across - left, 1, CUV_TILE_ACROSS),
            down = cuv_clamp (component->down - top, 1, CUV_TILE_DOWN);
  float samples[TILE_CELLS][CUV_CELL_SAMPLES], means[TILE_CELLS][CUV_CELL_SAMPLES];
  CuvChange changes[TILE_CELLS] = { 0 };

  for (int y = 0; y < down; y++) {
    for (int x = 0; x < across; x++) {
      const int at = y * CUV_TILE_ACROSS + x, cell = (top + y) * component->across + left + x;

      cuv_load_cell (&src, left + x, top + y, samples[at]);
      cuv_load_means (component, src.bytes, cell, means[at]);
      changes[at] = cuv_predict (component->noise, (float) cuv_full_scale (&src),
          component->residues[cell], samples[at], means[at]);
    }
  }
  for (int y = 0; y < down; y++) {
    for (int x = 0; x < across; x++) {
      const int at = y * CUV_TILE_ACROSS + x;
      float *residue = &component->residues[(top + y) * component->across + left + x];

      *residue = job->follows
          ? cuv_renewal (component->noise, strength, *residue, changes, x, y, across, down)
          : 1;
      for (int i = 0; i < CUV_CELL_SAMPLES; i++)
        means[at][i] = cuv_renewed (samples[at][i], means[at][i], *residue);
      store_cell (component, &dst, left + x, top + y, means[at]);
    }
  }
}

bool
cuv_temporal_c (CuvRunner *runner, const CuvDenoiseJob *job, float strength)
{
  if (!cuv_pass_c (runner, CUV_CHROMA_FILTER, &job->src, &job->dst))
    return false;
  for (int index = 0; index < job->n_components; index++)
    for (int top = 0; top < job->component[index].down; top += CUV_TILE_DOWN)
      for (int left = 0; left < job->component[index].across; left += CUV_TILE_ACROSS)
        filter_tile (job, strength, index, left, top);
  return true;
}
