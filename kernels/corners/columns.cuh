// Candidates for any depth and block, in one kernel that never stores a score. A block takes a
// tile, and each thread walks down one column of it with running sums of the products.
#pragma once

#include <type_traits>

#include "corners/candidates.cuh"

constexpr int TILE_THREADS = 256;

// The other threads supply their neighbours' blocks.
static __host__ __device__ inline int
tile_columns (int block_size)
{
  return TILE_THREADS - block_size - 1;
}

// The gradients down a column, which may start and end outside the plane.
template <typename Sample>
struct Sobel {
  int column[3], row, direction;
  int loaded[3]; // Of `row`, a step ahead of their use to hide the latency.
  int slope[2] = {}, smooth[2] = {}; // The horizontal halves of the kernels, in the last two rows.

  __device__ Sobel (const CuvPlane &src, int x, int y)
      : row (reflect (y - 1, src.height)), direction (reflect (y, src.height) - row)
  {
#pragma unroll
    for (int i = 0; i < 3; i++)
      column[i] = reflect (reflect (x, src.width) + i - 1, src.width);
    load (src);
    step (src);
    step (src);
  }

  __device__ __forceinline__ void load (const CuvPlane &src)
  {
#pragma unroll
    for (int i = 0; i < 3; i++)
      loaded[i] = __ldg ((const Sample *) cuv_row (&src, row) + column[i]);
  }

  __device__ __forceinline__ int2 step (const CuvPlane &src)
  {
    int value[3];
#pragma unroll
    for (int i = 0; i < 3; i++)
      value[i] =
          sizeof (Sample) == 1 ? loaded[i] : min (loaded[i] >> src.shift, cuv_full_scale (&src));

    const int new_slope = value[2] - value[0], new_smooth = value[0] + 2 * value[1] + value[2];
    // In a reflection the walk runs upward.
    const int2 gradient = { slope[0] + 2 * slope[1] + new_slope,
      direction * (new_smooth - smooth[0]) };
    slope[0] = slope[1];
    slope[1] = new_slope;
    smooth[0] = smooth[1];
    smooth[1] = new_smooth;

    if ((unsigned) (row + direction) >= (unsigned) src.height)
      direction = -direction;
    row += direction;
    load (src);
    return gradient;
  }
};

// BLOCK is the block's size, and then its gradients stay in registers until they leave the sums.
// With 0 the size is the argument, and a second walk finds them again.
template <typename Sample, int BLOCK>
static __global__ void
__launch_bounds__ (TILE_THREADS) columns_kernel (const __grid_constant__ CuvPlane src,
    const CuvScoring scoring, int any_block, const Candidates out)
{
  using Sum = std::conditional_t<sizeof (Sample) == 1, int, long long>;
  // Rows take turns in two copies, which leaves one barrier for each.
  __shared__ Sum sums[2][3][TILE_THREADS];
  __shared__ float column_peaks[2][TILE_THREADS];
  __shared__ int count;

  const int block = BLOCK ? BLOCK : any_block, before = block / 2, t = threadIdx.x;
  const int tile = blockIdx.y * gridDim.x + blockIdx.x, top = blockIdx.y * TILE_ROWS;
  // The thread scores column x, whose block starts at the column that it sums.
  const int x = blockIdx.x * tile_columns (block) + t - 1;
  const bool scores = t + block <= TILE_THREADS && x >= 0 && x < src.width;
  const bool owns = t > 0 && t <= tile_columns (block) && x > 0 && x < src.width - 1;
  Sobel<Sample> entering (src, x - before, top - 1 - before), leaving = entering;
  Sum xx = 0, xy = 0, yy = 0;
  auto add = [&] (int2 gradient, int sign) {
    xx += (Sum) (sign * gradient.x) * gradient.x;
    xy += (Sum) (sign * gradient.x) * gradient.y;
    yy += (Sum) (sign * gradient.y) * gradient.y;
  };
  int2 kept[BLOCK + 1] = {};
  auto enter = [&] {
    kept[BLOCK] = entering.step (src);
    add (kept[BLOCK], 1);
#pragma unroll
    for (int i = 0; i < BLOCK; i++)
      kept[i] = kept[i + 1];
  };
  float above = 0, middle = 0, below = 0, greatest = 0;

  if (t == 0)
    count = 0;
  for (int i = 1; i < block; i++)
    enter ();

  // Each turn scores row y, and looks for peaks two rows above it.
  for (int y = top - 1; y < min (top + TILE_ROWS, src.height) + 2; y++) {
    auto &row = sums[y & 1];
    float *peaks = column_peaks[y & 1];
    const float peak = fmaxf (middle, fmaxf (above, below));

    enter ();
    row[0][t] = xx;
    row[1][t] = xy;
    row[2][t] = yy;
    peaks[t] = peak;
    add (BLOCK ? kept[0] : leaving.step (src), -1);
    __syncthreads ();

    if (owns && y - 2 >= max (top, 1) && y - 2 < src.height - 1 && middle > 0 && middle == peak &&
        middle >= peaks[t - 1] && middle >= peaks[t + 1])
      out.list (tile)[atomicAdd (&count, 1)] = cuv_corner_rank (middle, x, y - 2);

    above = middle;
    middle = below;
    if (scores && y >= 0 && y < src.height) {
      Sum a = 0, b = 0, c = 0;
      for (int i = t; i < t + block; i++) {
        a += row[0][i];
        b += row[1][i];
        c += row[2][i];
      }
      below = cuv_corner_score (scoring, (float) a, (float) b, (float) c);
      greatest = fmaxf (greatest, below);
    }
  }

  out.offer_greatest (greatest);
  __syncthreads ();
  if (t == 0)
    out.counts[tile] = count;
}
