// The last N rows of a strip, as pairs of samples, for filters that compare them.
#pragma once

#include "core/window.cuh"
#include "median/network.cuh"
#include "median/pair.cuh"

// Filter::SORTS_ROWS says whether each row is sorted on its way in. filter.choose (rows) makes a
// result from them.
template <typename Filter, typename Sample, int C>
struct PairRows {
  static constexpr int N = Filter::WIDTH;
  using Two = Pair<Sample>;
  const Filter &filter;
  Two rows[Two::PER_WORD][N][N] = {};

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
        rows[pair][N - 1][i] = Two::at_known (row.word[at / 4], row.word[(at + 2) / 4], at % 4);
      }
      if constexpr (Filter::SORTS_ROWS)
        sort (rows[pair][N - 1]);
    }
  }

  __device__ __forceinline__ uint32_t result () const
  {
    Two chosen[Two::PER_WORD];
#pragma unroll
    for (int pair = 0; pair < Two::PER_WORD; pair++)
      chosen[pair] = filter.choose (rows[pair]);
    return Two::join (chosen);
  }
};
