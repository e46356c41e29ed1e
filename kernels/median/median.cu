// Each row of N samples is sorted once and serves the N windows that contain it. Sorting a window's
// columns as well leaves a matrix ordered both ways, where most positions have too many samples
// above or below them to be the median. The median of the others is the window's.
//
// Windows share sorted rows and nothing more: sharing a sorted core between the windows of a tile
// is claimed by US patent 11,756,175.
#include "core/window.cuh"
#include "median/median.h"
#include "median/network.cuh"

static __host__ __device__ constexpr bool
is_candidate (int n, int i, int j)
{
  const int half = n * n / 2 + 1;
  return (i + 1) * (j + 1) <= half && (n - i) * (n - j) <= half;
}

static __host__ __device__ constexpr int
count_candidates (int n)
{
  int count = 0;
  for (int i = 0; i < n * n; i++)
    count += is_candidate (n, i / n, i % n);
  return count;
}

template <int N>
static __device__ __forceinline__ Pair
median_of_sorted_rows (const Pair (&rows)[N][N])
{
  constexpr int CANDIDATES = count_candidates (N);
  Pair candidates[CANDIDATES];
  int count = 0;

#pragma unroll
  for (int i = 0; i < N; i++) {
    Pair column[N];
#pragma unroll
    for (int j = 0; j < N; j++)
      column[j] = rows[j][i];
    sort (column);
#pragma unroll
    for (int j = 0; j < N; j++)
      if (is_candidate (N, i, j))
        candidates[count++] = column[j];
  }
  sort (candidates);
  return candidates[CANDIDATES / 2];
}

struct NoParams {
};

template <int N>
struct Median {
  template <int C>
  struct Window {
    // Unrolled, the larger networks would overflow the instruction cache.
    static constexpr int SIZE = N, ROWS = 16, UNROLL = N == 3 ? ROWS : 1;
    Pair rows[2][N][N]; // For the strip's samples 0 and 2, and for 1 and 3.

    __device__ explicit Window (NoParams)
    {
    }

    __device__ __forceinline__ void push (const StripRow<N, C> &row)
    {
#pragma unroll
      for (int odd = 0; odd < 2; odd++) {
#pragma unroll
        for (int i = 0; i < N; i++) {
#pragma unroll
          for (int j = 0; j < N - 1; j++)
            rows[odd][j][i] = rows[odd][j + 1][i];
          rows[odd][N - 1][i] = pair_at (row.word, row.index (odd, i));
        }
        sort (rows[odd][N - 1]);
      }
    }

    __device__ __forceinline__ uint32_t result () const
    {
      return __byte_perm (
          median_of_sorted_rows (rows[0]).bits, median_of_sorted_rows (rows[1]).bits, 0x6240);
    }
  };
};

bool
cuv_median_cuda (
    CuvRunner *runner, const CuvMedian *params, const CuvImage *src, const CuvImage *dst)
{
  const auto launch = params->size == 3 ? launch_window<Median<3>::Window, NoParams>
      : params->size == 5               ? launch_window<Median<5>::Window, NoParams>
                                        : launch_window<Median<7>::Window, NoParams>;

  launch (runner, { *src, *dst, params->chroma }, {}, CUV_BORDER_REPLICATE);
  return CUV_LAUNCHED (runner);
}
