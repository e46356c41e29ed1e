// Kernels that fit a small square, row or column around their anchor.
#include "convolve/methods.cuh"
#include "core/window.cuh"

template <int W, int H, typename Sample, int C>
struct RunningSums {
  using Row = StripRow<W, Sample, C>;
  // sums[j] is the output that the latest row was kernel row j of.
  float sums[H][Row::SAMPLES] = {};

  template <typename Weight>
  __device__ __forceinline__ void push (const Row &row, Weight weight)
  {
#pragma unroll
    for (int j = H - 1; j >= 0; j--) {
#pragma unroll
      for (int sample = 0; sample < (C == 4 ? 3 : Row::SAMPLES); sample++) {
        float sum = j > 0 ? sums[j - 1][sample] : 0;
#pragma unroll
        for (int i = 0; i < W; i++)
          sum = fmaf (weight (i, j), __uint_as_float (row.at (sample, i)), sum);
        sums[j][sample] = sum;
      }
    }
  }
};

template <int W, int H, bool GRADIENT>
struct Small {
  static constexpr int WIDTH = W, HEIGHT = H,
                       ROWS = W * H <= 25 && W <= 9 && H <= 7 && !GRADIENT ? LIGHT_ROWS
                                                                           : strip_rows (H);
  float weights[H][W];
  Finish finish;

  template <typename Sample, int C>
  struct Window {
    using Row = StripRow<W, Sample, C>;
    const Small &filter;
    RunningSums<W, H, Sample, C> straight = {}, transposed = {};

    __device__ __forceinline__ void push (const Row &row)
    {
      straight.push (row, [&] (int i, int j) { return filter.weights[j][i]; });
      if constexpr (GRADIENT)
        transposed.push (row, [&] (int i, int j) { return filter.weights[i][j]; });
    }

    __device__ __forceinline__ uint32_t result () const
    {
      float sums[Row::SAMPLES];
#pragma unroll
      for (int i = 0; i < Row::SAMPLES; i++) {
        const float a = straight.sums[H - 1][i], b = transposed.sums[H - 1][i];
        sums[i] = GRADIENT ? sqrtf (a * a + b * b) : a;
      }
      return filter.finish (sums);
    }
  };
};

template <int W, int H, bool GRADIENT = false>
static bool
launch (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  Small<W, H, GRADIENT> small = { {}, Finish (params, frame.src.plane[0]) };

  // A length loses the sign that the unit gave the weights.
  if (GRADIENT && params->divisor < 0 && !params->absolute)
    small.finish.scale = -small.finish.scale;
  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      small.weights[H / 2 - params->anchor_y + j][W / 2 - params->anchor_x + i] =
          Finish::boosted (params, cuv_convolve_weight (params, i, j));
  return launch_window (runner, frame, small, params->border);
}

// The cheapest first.
static const WindowMethod shapes[] = {
#define SHAPE(W, H)    \
  {                    \
    W, H, launch<W, H> \
  }
  SHAPE (5, 1),
  SHAPE (1, 7),
  SHAPE (3, 3),
  SHAPE (9, 1),
  SHAPE (1, CUV_SMALL_COLUMN),
  SHAPE (15, 1),
  SHAPE (CUV_SMALL_ROW, 1),
  SHAPE (5, 5),
  SHAPE (CUV_SMALL_SQUARE, CUV_SMALL_SQUARE),
  SHAPE (15, 15),
};

Method *
find_small (const CuvConvolve *params)
{
  const WindowMethod *shape = first_to_fit (shapes, params);

  if (params->gradient)
    return launch<3, 3, true>;
  // The dense method does less padding, but takes about half as long again for each weight.
  return shape &&
          (cuv_convolve_is_small (params) ||
              2 * shape->width * shape->height <=
                  3 * params->width * cuv_padded_taps (params->height))
      ? shape->run
      : nullptr;
}
