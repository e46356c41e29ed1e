// A flat grid with a block for each tile of each part, where a part is a plane or a component.
#pragma once

#include "denoise/temporal.h"

constexpr int CELL_THREADS = CUV_TILE_ACROSS * CUV_TILE_DOWN;

struct Tiling {
  int across[CUV_DENOISE_COMPONENTS], first[CUV_DENOISE_COMPONENTS], blocks = 0;

  // Part i has the size of component i.
  Tiling (const CuvDenoiseJob &job, int parts)
  {
    for (int i = 0; i < CUV_DENOISE_COMPONENTS; i++) {
      first[i] = blocks;
      across[i] = cuv_div_up (job.component[i].across, CUV_TILE_ACROSS);
      blocks += i < parts ? across[i] * cuv_div_up (job.component[i].down, CUV_TILE_DOWN) : 0;
    }
  }

  __device__ int part () const
  {
    return ((int) blockIdx.x >= first[1]) + ((int) blockIdx.x >= first[2]);
  }

  // The tile's first cell.
  __device__ int2 corner (int part) const
  {
    const unsigned tile = blockIdx.x - first[part], columns = across[part];

    return { (int) (tile % columns) * CUV_TILE_ACROSS, (int) (tile / columns) * CUV_TILE_DOWN };
  }
};
