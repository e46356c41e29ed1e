// Medians of small squares. Each row of N samples is sorted once and serves the N windows that
// contain it. Sorting a window's columns as well, and then its diagonals, leaves most positions
// with too many samples above or below them to be the median. The median of the others is the
// window's.
//
// Windows share sorted rows and nothing more: sharing a sorted core between the windows of a tile
// is claimed by US patent 11,756,175.
#include "median/methods.cuh"
#include "median/rows.cuh"

// Of the diagonal i + j = N - 1 + offset, how many of the lowest samples are below the median. As
// many of the highest at -offset are above it. Going through all matrices of 0 and 1 that are
// ordered both ways gives these numbers, and shows that the further diagonals hold no median.
static __host__ __device__ constexpr int
count_below (int n, int offset)
{
  return offset > 0 ? 0 : (n == 3 ? 1 : 2) - offset;
}

template <int OFFSET, typename T, int N>
static __device__ __forceinline__ void
add_candidates (const T (&sorted)[N][N], T *&candidates)
{
  constexpr int LENGTH = N - (OFFSET < 0 ? -OFFSET : OFFSET), FIRST = OFFSET < 0 ? 0 : OFFSET;
  T diagonal[LENGTH];

#pragma unroll
  for (int i = 0; i < LENGTH; i++)
    diagonal[i] = sorted[FIRST + i][N - 1 + OFFSET - FIRST - i];
  sort (diagonal);
#pragma unroll
  for (int i = count_below (N, OFFSET); i < LENGTH - count_below (N, -OFFSET); i++)
    *candidates++ = diagonal[i];
  if constexpr (OFFSET < N / 2 - 1)
    add_candidates<OFFSET + 1> (sorted, candidates);
}

template <int N>
struct Median {
  static constexpr int WIDTH = N, HEIGHT = N, ROWS = N == 3 ? LIGHT_ROWS : 16;
  static constexpr bool SORTS_ROWS = true;
  template <typename Sample, int C>
  using Window = PairRows<Median, Sample, C>;

  template <typename T>
  __device__ __forceinline__ T choose (const T (&rows)[N][N]) const
  {
    constexpr int CANDIDATES = N == 3 ? 1 : N == 5 ? 3 : 11;
    T sorted[N][N], candidates[CANDIDATES], *end = candidates;

#pragma unroll
    for (int i = 0; i < N; i++) {
#pragma unroll
      for (int j = 0; j < N; j++)
        sorted[i][j] = rows[j][i];
      sort (sorted[i]);
    }
    add_candidates<1 - N / 2> (sorted, end);
    sort (candidates);
    return candidates[CANDIDATES / 2];
  }
};

bool
median_small (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  return window.radius == 1 ? launch_window (runner, frame, Median<3>{}, CUV_BORDER_REPLICATE)
      : window.radius == 2  ? launch_window (runner, frame, Median<5>{}, CUV_BORDER_REPLICATE)
                            : launch_window (runner, frame, Median<7>{}, CUV_BORDER_REPLICATE);
}
