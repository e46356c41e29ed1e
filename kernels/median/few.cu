// Any rank among a few samples: a network sorts them all.
#include "median/methods.cuh"
#include "median/rows.cuh"

// The window is the SAMPLES positions of an N by N square that its shape covers.
template <int N, CuvShape SHAPE, int SAMPLES>
struct Ranked {
  static constexpr int WIDTH = N, HEIGHT = N, ROWS = N == 3 ? LIGHT_ROWS : 16;
  static constexpr bool SORTS_ROWS = false;
  template <typename Sample, int C>
  using Window = PairRows<Ranked, Sample, C>;
  int rank;

  template <typename T>
  __device__ __forceinline__ T choose (const T (&rows)[N][N]) const
  {
    constexpr int R = N / 2;
    T samples[SAMPLES], *end = samples, chosen = {};

#pragma unroll
    for (int i = 0; i < N * N; i++) {
      const int dx = i % N - R, dy = i / N - R;
      if (SHAPE == CUV_SHAPE_SQUARE ||
          (SHAPE == CUV_SHAPE_CROSS ? dx * dy == 0 : dx * dx + dy * dy <= R * R))
        *end++ = rows[R + dy][R + dx];
    }
    sort (samples);
    // The extremes have a method of their own. Indexing by the rank would leave the registers.
#pragma unroll
    for (int i = 1; i < SAMPLES - 1; i++)
      chosen.bits |= samples[i].bits & (i == rank ? ~0u : 0);
    return chosen;
  }
};

template <int N, CuvShape SHAPE, int SAMPLES>
static bool
launch (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  return launch_window (
      runner, frame, Ranked<N, SHAPE, SAMPLES>{ window.rank }, CUV_BORDER_REPLICATE);
}

bool
median_few (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  // The smallest disc is a cross.
  const auto method = window.samples == 5 ? launch<3, CUV_SHAPE_CROSS, 5>
      : window.radius == 1                ? launch<3, CUV_SHAPE_SQUARE, 9>
      : window.samples == 9               ? launch<5, CUV_SHAPE_CROSS, 9>
      : window.radius == 2                ? launch<5, CUV_SHAPE_DISC, 13>
                                          : launch<7, CUV_SHAPE_CROSS, 13>;

  return method (runner, window, frame);
}
