// What the resampling kernels are given. blockIdx.z is the entry.
#pragma once

#include "core/list.cuh"
#include "resize/weights.h"

// The weights of all entries. Each axis of each has its number of taps, and then a CuvWeights.
struct Tables {
  static constexpr int HEADER = 4; // Keeps the groups of weights aligned.

  int32_t *data[2];
  size_t entry_length;
  int outputs[2], taps[2]; // The most of any entry, as multiples of 4.
  double ratio[2]; // Likewise the largest.

  size_t length (int vertical) const
  {
    return HEADER + (size_t) outputs[vertical] * (1 + taps[vertical]);
  }

  __device__ int32_t &taps_of (int vertical) const
  {
    return data[vertical][blockIdx.z * entry_length];
  }

  __device__ CuvWeights of (int vertical) const
  {
    int32_t *first = &taps_of (vertical) + HEADER;
    return { first, first + outputs[vertical], outputs[vertical] };
  }
};

struct Entry {
  CuvPlacement placement;
  double ratio[2];
};

struct Job {
  CuvResize params;
  Tables tables;
  List<Entry, 64> placements;

  __device__ __forceinline__ CuvAxis axis (int vertical) const
  {
    const Entry entry = placements[blockIdx.z];
    return cuv_axis_at_ratio (
        &params, &entry.placement, vertical, vertical ? entry.ratio[1] : entry.ratio[0]);
  }

  dim3 grid (int tile_width, int tile_height) const
  {
    return dim3 (cuv_div_up (params.target.size[0], tile_width),
        cuv_div_up (params.target.size[1], tile_height), placements.count);
  }

  // Whether tiles of this size leave work for every multiprocessor.
  bool fills (const CuvRunner *runner, int tile_width, int tile_height) const
  {
    const dim3 blocks = grid (tile_width, tile_height);
    return (size_t) blocks.x * blocks.y * blocks.z >= 3u * runner->processors;
  }
};

// The part of a tile's side that shows the picture, with its weights.
struct Span {
  CuvAxis axis;
  CuvWeights table;
  int taps, begin, end;

  __device__ __forceinline__ Span (const Job &job, int vertical, int start, int size)
      : axis (job.axis (vertical)), table (job.tables.of (vertical)),
        taps (__ldg (&job.tables.taps_of (vertical))), begin (max (start, axis.begin)),
        end (min (start + size, axis.end))
  {
  }

  __device__ __forceinline__ bool has (int i) const
  {
    return i >= begin && i < end;
  }

  // The first source sample of an output, and the first group of its weights.
  __device__ __forceinline__ int first (int i) const
  {
    return axis.origin + __ldg (&table.first[i - axis.begin]);
  }

  __device__ __forceinline__ const int4 *weights (int i) const
  {
    return (const int4 *) table.weights + (i - axis.begin);
  }
};

// Those with a result return false if the job does not suit them. Only `linear` and the halving
// need no tables.
bool launch_halve (CuvRunner *runner, const Job &job);
void launch_linear (CuvRunner *runner, const Job &job);
bool launch_pillow (CuvRunner *runner, const Job &job);
void launch_general (CuvRunner *runner, const Job &job);
