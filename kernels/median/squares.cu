// Medians of small squares. Each row of N samples is sorted once and serves the N windows that
// contain it. Sorting a window's columns as well leaves a matrix ordered both ways, where most
// positions have too many samples above or below them to be the median. The median of the others is
// the window's.
//
// Windows share sorted rows and nothing more: sharing a sorted core between the windows of a tile
// is claimed by US patent 11,756,175.
#include "core/window.cuh"
#include "median/methods.cuh"
#include "median/network.cuh"
#include "median/pair.cuh"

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

template <typename T, int N>
static __device__ __forceinline__ T
median_of_sorted_rows (const T (&rows)[N][N])
{
  constexpr int CANDIDATES = count_candidates (N);
  T candidates[CANDIDATES];
  int count = 0;

#pragma unroll
  for (int i = 0; i < N; i++) {
    T column[N];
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

template <int N>
struct Median {
  // Unrolled, the larger networks would overflow the instruction cache.
  static constexpr int WIDTH = N, HEIGHT = N, UNROLL = N == 3 ? 8 : 1;

  template <typename Sample, int C>
  struct Window {
    using Two = Pair<Sample>;
    Two rows[Two::PER_WORD][N][N];

    __device__ explicit Window (const Median &)
    {
    }

    __device__ __forceinline__ void push (const StripRow<N, Sample, C> &row)
    {
#pragma unroll
      for (int pair = 0; pair < Two::PER_WORD; pair++) {
#pragma unroll
        for (int i = 0; i < N; i++) {
#pragma unroll
          for (int j = 0; j < N - 1; j++)
            rows[pair][j][i] = rows[pair][j + 1][i];
          const int at = row.index (pair, i);
          rows[pair][N - 1][i] = Two::at (row.word[at / 4], row.word[(at + 2) / 4], at % 4);
        }
        sort (rows[pair][N - 1]);
      }
    }

    __device__ __forceinline__ uint32_t result () const
    {
      Two medians[Two::PER_WORD];
#pragma unroll
      for (int pair = 0; pair < Two::PER_WORD; pair++)
        medians[pair] = median_of_sorted_rows (rows[pair]);
      return Two::join (medians);
    }
  };
};

bool
median_small (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  return window.radius == 1 ? launch_window (runner, frame, Median<3>{}, CUV_BORDER_REPLICATE)
      : window.radius == 2  ? launch_window (runner, frame, Median<5>{}, CUV_BORDER_REPLICATE)
                            : launch_window (runner, frame, Median<7>{}, CUV_BORDER_REPLICATE);
}
