// What the kernels share. They know one pattern: rows of parity 0 have their sites in the even
// columns, and those of parity 1 in the odd ones. A pair of rows starts with parity 0.
#pragma once

#include "core/bytes.cuh"
#include "debayer/steps.h"

struct DebayerJob {
  CuvDebayer params; // The slopes go by parity, and the matrix's rows by the order of memory.
  CuvPlane src;
  CuvPlane out[3]; // In the order of memory.
  int top; // The first row of parity 0, which is 0 or -1.
  bool swaps; // The colour of parity 0 is the last for the matrix or, without one, in memory.
};

// For bilinear at 8 bits with neutral settings. False if the job is not of that kind.
bool launch_packed_bilinear (CuvRunner *runner, const DebayerJob &job);
// For any job.
bool launch_strips (CuvRunner *runner, const DebayerJob &job);

// Calls write (row) for each row that bilinear gives the colours of row y, which is in the picture.
template <typename Write>
static __device__ __forceinline__ void
for_each_copy (int y, int height, Write write)
{
  if (cuv_debayer_inner (y, height) != y)
    return;

  const int last = y + (cuv_debayer_inner (y + 1, height) == y);
#pragma unroll 1
  for (int row = y - (cuv_debayer_inner (y - 1, height) == y); row <= last; row++)
    write (row);
}

// Writes the first `count` bytes of what the warp's first LANES lanes hold. A lane's output is not
// one store wide, so it passes through the warp's shared memory and is stored side by side. Lanes
// may be numbered from below 0. All must call this. If ALIGNED, `to` and `count` are, to 16 bytes.
template <int LANES, bool ALIGNED, int N, int UNITS>
static __device__ __forceinline__ void
store_side_by_side (
    uint8_t *to, int count, Bytes<16> *shared, int lane, const Bytes<N> (&units)[UNITS])
{
  constexpr int RUNS = LANES * UNITS * N / 16;
  static_assert (LANES * UNITS * N % 16 == 0);

  if (lane >= 0 && lane < LANES) {
#pragma unroll
    for (int i = 0; i < UNITS; i++)
      ((Bytes<N> *) shared)[lane * UNITS + i] = units[i];
  }
  __syncwarp ();
#pragma unroll
  for (int first = 0; first < RUNS; first += 32) {
    const int run = first + threadIdx.x;
    if (run >= RUNS || 16 * run >= count)
      continue;
    if constexpr (ALIGNED)
      ((Bytes<16> *) to)[run] = shared[run];
    else
      store_bytes (to + 16 * run, shared[run], count - 16 * run);
  }
  __syncwarp ();
}
