// Candidates for 8-bit samples and blocks of 3 or 5, all in registers. A block is one warp and
// takes a tile. Each lane walks down four columns and gets its neighbours' values by shuffles, so
// the outermost two only supply the others. Floats hold these sums exactly, and are added at twice
// the rate of integers.
#pragma once

#include "core/strip.cuh"
#include "corners/candidates.cuh"

constexpr int WARP_COLUMNS = 30 * 4;

// A lane's four values of a row, with REACH of its neighbours' on each side.
template <int REACH, typename T>
static __device__ __forceinline__ void
widen (const T (&own)[4], T (&wide)[4 + 2 * REACH])
{
#pragma unroll
  for (int i = -REACH; i < 4 + REACH; i++)
    wide[REACH + i] = i < 0 ? __shfl_up_sync (~0u, own[i & 3], 1)
        : i < 4             ? own[i & 3]
                            : __shfl_down_sync (~0u, own[i & 3], 1);
}

// -1 where the border runs backwards. The definition reflects products, so gradients that come from
// reflected samples must be turned round.
static __device__ __forceinline__ float
direction_at (int i, int size)
{
  return reflect (i + 1, size) < reflect (i, size) ? -1 : 1;
}

// Takes rows of samples, and gives the scores of the row BLOCK / 2 + 1 above the latest.
template <int BLOCK>
struct Scores {
  float direction[4];
  // Element j of these is the sum, so far, that the latest row was term j of.
  float slopes[2][4] = {}, smooths[2][4] = {}, products[3][BLOCK][4] = {};

  // `down` is the direction at the row above.
  __device__ __forceinline__ void push (uint32_t word, float down)
  {
    const float own[4] = { byte_to_float (word, 0), byte_to_float (word, 1),
      byte_to_float (word, 2), byte_to_float (word, 3) };
    float value[6];

    widen<1> (own, value);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float slope = value[i + 2] - value[i],
                  smooth = fmaf (2, value[i + 1], value[i] + value[i + 2]);
      const float x = direction[i] * (slopes[1][i] + slope), y = down * (smooth - smooths[1][i]);

      slopes[1][i] = fmaf (2, slope, slopes[0][i]);
      slopes[0][i] = slope;
      smooths[1][i] = smooths[0][i];
      smooths[0][i] = smooth;
#pragma unroll
      for (int p = 0; p < 3; p++)
#pragma unroll
        for (int j = BLOCK - 1; j >= 0; j--)
          products[p][j][i] = fmaf (p < 2 ? x : y, p < 1 ? x : y, j ? products[p][j - 1][i] : 0);
    }
  }

  __device__ __forceinline__ void get (const CuvScoring &scoring, float (&scores)[4]) const
  {
    float sums[3][4];
#pragma unroll
    for (int p = 0; p < 3; p++) {
      float column[BLOCK + 3];
      widen<BLOCK / 2> (products[p][BLOCK - 1], column);
      // Three columns stay below 2^24, so only the last addition of five rounds.
      auto two = [&] (int i) { return column[i] + column[i + 1]; };
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const float three = i % 2 ? two (i) + column[i + 2] : column[i] + two (i + 1);
        sums[p][i] = BLOCK == 3 ? three : three + two (i + BLOCK - 2);
      }
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
      scores[i] = cuv_corner_score (scoring, sums[0][i], sums[1][i], sums[2][i]);
  }
};

// Lists the columns of a row that each lane's bits name.
static __device__ __forceinline__ void
list_peaks (uint32_t columns, const int (&scores)[4], int x, int y, uint64_t *list, int &count)
{
  for (uint32_t lanes; (lanes = __ballot_sync (~0u, columns)); columns &= columns - 1) {
    const int score =
        columns & 3 ? (columns & 1 ? scores[0] : scores[1]) : (columns & 4 ? scores[2] : scores[3]);
    const uint64_t rank = cuv_corner_rank (__int_as_float (score), x + __ffs (columns) - 1, y);
    const unsigned place = count + __popc (lanes & ((1u << threadIdx.x) - 1));

    if (columns)
      list[place] = rank;
    count += __popc (lanes);
  }
}

template <int BLOCK, CuvCornerMethod METHOD>
static __global__ void __launch_bounds__ (32, 16)
    strips_kernel (const __grid_constant__ CuvPlane src, CuvScoring scoring, const Candidates out)
{
  // LAG is from a row of samples to the last row whose peaks it decides.
  constexpr int LAG = BLOCK / 2 + 2;
  const int tile = blockIdx.y * gridDim.x + blockIdx.x, lane = threadIdx.x;
  const int x = blockIdx.x * WARP_COLUMNS + 4 * (lane - 1), top = blockIdx.y * TILE_ROWS;
  const int bottom = min (top + TILE_ROWS, src.height);
  const Strip strip (src, x, CUV_BORDER_REFLECT101);
  auto own_columns = [&] (int margin) {
    return lane % 31
        ? 15 << max (margin - x, 0) & 15 >> cuv_clamp (x + 4 + margin - src.width, 0, 4)
        : 0;
  };
  const uint32_t inner = own_columns (1);
  Scores<BLOCK> window;
  // As integers, positive scores order as they should, and all others below them.
  int middle[4] = {}, peaks[2][4] = {}, greatest[4] = {}, count = 0;
  int row = reflect (top - LAG, src.height), down = direction_at (top - LAG, src.height);
  uint32_t next[1];

  scoring.method = METHOD;
#pragma unroll
  for (int i = 0; i < 4; i++)
    window.direction[i] = direction_at (x + i, src.width);
  strip.load (next, [&] (int) { return row; });

#pragma unroll 2
  for (int y = top - 2 * LAG; y < bottom; y++) {
    const uint32_t word = next[0];
    const float direction = down;
    float scores[4];
    int below[4], wide[6];
    uint32_t found = 0;

    down = (unsigned) (row + down) < (unsigned) src.height ? down : -down;
    row += down;
    strip.load (next, [&] (int) { return row; });
    window.push (word, direction);
    window.get (scoring, scores);
#pragma unroll
    for (int i = 0; i < 4; i++)
      below[i] = __float_as_int (scores[i]);
    widen<1> (below, wide);

#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int peak = max (max (wide[i], wide[i + 1]), wide[i + 2]);
      found |= middle[i] >= max (max (peaks[1][i], peak), 1) ? 1 << i : 0;
      greatest[i] = max (greatest[i], y >= top ? middle[i] : 0);
      peaks[1][i] = max (peaks[0][i], peak);
      peaks[0][i] = peak;
    }
    list_peaks (y >= max (top, 1) && y < src.height - 1 ? found & inner : 0, middle, x, y,
        out.list (tile), count);
#pragma unroll
    for (int i = 0; i < 4; i++)
      middle[i] = below[i];
  }

  int own_greatest = 0;
#pragma unroll
  for (int i = 0; i < 4; i++)
    own_greatest = max (own_greatest, own_columns (0) >> i & 1 ? greatest[i] : 0);
  out.offer_greatest (__int_as_float (own_greatest));
  if (lane == 0)
    out.counts[tile] = count;
}
