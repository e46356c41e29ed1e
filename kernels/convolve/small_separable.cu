// Separable kernels that fit a small square around their anchor. Each row is filtered across once,
// and added to the running sums of the outputs that it touches.
#include "convolve/methods.cuh"
#include "core/window.cuh"

template <int N>
struct SmallSeparable {
  static constexpr int WIDTH = N, HEIGHT = N, ROWS = N <= 7 ? LIGHT_ROWS : 32;
  float across[N], down[N], middle;
  Finish finish;

  template <typename Sample, int C>
  struct Window {
    using Row = StripRow<N, Sample, C>;
    const SmallSeparable &filter;
    // sums[j] is the output that the latest row was kernel row j of.
    float sums[N][Row::SAMPLES] = {};

    __device__ __forceinline__ void push (const Row &row)
    {
#pragma unroll
      for (int sample = 0; sample < (C == 4 ? 3 : Row::SAMPLES); sample++) {
        float value = 0;
#pragma unroll
        for (int i = 0; i < N; i++)
          value = fmaf (filter.across[i], __uint_as_float (row.at (sample, i)), value);
#pragma unroll
        for (int j = N - 1; j >= 0; j--)
          sums[j][sample] = fmaf (filter.down[j], value, j > 0 ? sums[j - 1][sample] : 0);
        sums[N / 2][sample] =
            fmaf (filter.middle, __uint_as_float (row.at (sample, N / 2)), sums[N / 2][sample]);
      }
    }

    __device__ __forceinline__ uint32_t result () const
    {
      return filter.finish (sums[N - 1]);
    }
  };
};

template <int N>
static bool
launch (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  SmallSeparable<N> filter = { {}, {}, Finish::boosted (params, params->middle),
    Finish (params, frame.src.plane[0]) };

  for (int i = 0; i < params->width; i++)
    filter.across[N / 2 - params->anchor_x + i] = Finish::boosted (params, params->across[i]);
  for (int j = 0; j < params->height; j++)
    filter.down[N / 2 - params->anchor_y + j] = params->down[j];
  return launch_window (runner, frame, filter, params->border);
}

static const WindowMethod squares[] = {
  { 5, 5, launch<5> },
  { 7, 7, launch<7> },
  { 9, 9, launch<9> },
};

Method *
find_small_separable (const CuvConvolve *params)
{
  const WindowMethod *square = first_to_fit (squares, params);
  const bool centred =
      params->anchor_x == params->width / 2 && params->anchor_y == params->height / 2;

  return square && (centred || params->middle == 0) ? square->run : nullptr;
}
