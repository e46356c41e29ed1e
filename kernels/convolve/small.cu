// Kernels that fit a small square around their anchor.
#include "convolve/methods.cuh"
#include "core/window.cuh"

// Which weights count.
enum Form {
  SQUARE,
  ROW,
  COLUMN,
  GRADIENT,
};

template <int N, Form FORM, typename Sample, int C>
struct RunningSums {
  using Row = StripRow<N, Sample, C>;
  // sums[j] is the output that the latest row was kernel row j of.
  float sums[N][Row::SAMPLES] = {};

  template <typename Weight>
  __device__ __forceinline__ void push (const Row &row, Weight weight)
  {
#pragma unroll
    for (int j = N - 1; j >= 0; j--) {
#pragma unroll
      for (int sample = 0; sample < (C == 4 ? 3 : Row::SAMPLES); sample++) {
        float sum = j > 0 ? sums[j - 1][sample] : 0;
#pragma unroll
        for (int i = 0; i < N; i++) {
          const int at = row.index (sample, i);
          const uint32_t bits = sample_at<Sample> (row.word[at / 4], at % 4 / Row::BYTES);
          if ((FORM != ROW || j == N / 2) && (FORM != COLUMN || i == N / 2))
            sum = fmaf (weight (i, j), __uint_as_float (bits), sum);
        }
        sums[j][sample] = sum;
      }
    }
  }
};

template <int N, Form FORM>
struct Small {
  static constexpr int SIZE = N, UNROLL = FORM == GRADIENT || (FORM == SQUARE && N > 3) ? 1 : 4;
  float weights[N][N];
  Finish finish;

  template <typename Sample, int C>
  struct Window {
    using Row = StripRow<N, Sample, C>;
    const Small &filter;
    RunningSums<N, FORM, Sample, C> straight = {}, transposed = {};

    __device__ __forceinline__ void push (const Row &row)
    {
      straight.push (row, [&] (int i, int j) { return filter.weights[j][i]; });
      if (FORM == GRADIENT)
        transposed.push (row, [&] (int i, int j) { return filter.weights[i][j]; });
    }

    __device__ __forceinline__ uint32_t result () const
    {
      float sums[Row::SAMPLES];
#pragma unroll
      for (int i = 0; i < Row::SAMPLES; i++) {
        const float a = straight.sums[N - 1][i], b = transposed.sums[N - 1][i];
        sums[i] = FORM == GRADIENT ? sqrtf (a * a + b * b) : a;
      }
      return filter.finish (sums);
    }
  };
};

template <int N, Form FORM>
static bool
launch (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  Small<N, FORM> small = { {}, Finish (params, frame.src.plane[0]) };
  const double unit = Finish::unit (params) * DENORMAL_BOOST;

  // A length loses the sign that the unit gave the weights.
  if (FORM == GRADIENT && unit < 0 && !params->absolute)
    small.finish.scale = -small.finish.scale;
  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      small.weights[N / 2 - params->anchor_y + j][N / 2 - params->anchor_x + i] =
          cuv_convolve_weight (params, i, j) * unit;
  return launch_window (runner, frame, small, params->border);
}

bool
convolve_small (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  const bool row = params->height == 1;

  if (params->gradient)
    return launch<3, GRADIENT> (runner, params, frame);
  if (cuv_convolve_fits (params, 1))
    return (row ? launch<3, ROW> : launch<3, SQUARE>) (runner, params, frame);
  if (params->width == 1)
    return launch<7, COLUMN> (runner, params, frame);
  if (cuv_convolve_fits (params, 2))
    return (row ? launch<5, ROW> : launch<5, SQUARE>) (runner, params, frame);
  return (row ? launch<7, ROW> : launch<7, SQUARE>) (runner, params, frame);
}
