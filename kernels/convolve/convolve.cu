// The choice of method, and the one for kernels that fit a 7x7 square around their anchor.
#include "convolve/methods.cuh"
#include "core/window.cuh"

template <int N>
struct Small {
  float weights[N][N];
  Finish finish;

  template <int C>
  struct Window {
    static constexpr int SIZE = N, ROWS = 16, UNROLL = N == 3 ? ROWS : 4;
    const Small &params;
    // sums[j] is the output that the latest row was kernel row j of.
    float sums[N][4] = {};

    __device__ __forceinline__ void push (const StripRow<N, C> &row)
    {
#pragma unroll
      for (int j = N - 1; j >= 0; j--) {
#pragma unroll
        for (int sample = 0; sample < 4; sample++) {
          float sum = j > 0 ? sums[j - 1][sample] : 0;
#pragma unroll
          for (int i = 0; i < N; i++) {
            const int at = row.index (sample, i);
            sum = fmaf (params.weights[j][i], byte_to_float (row.word[at / 4], at % 4), sum);
          }
          sums[j][sample] = sum;
        }
      }
    }

    __device__ __forceinline__ uint32_t result () const
    {
      const float *done = sums[N - 1];
      const Finish &finish = params.finish;
      return pack_low_bytes (
          finish (done[0]), finish (done[1]), finish (done[2]), finish (done[3]));
    }
  };
};

template <int N>
static bool
convolve_small (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  Small<N> small = { {}, Finish (params) };
  const double unit = Finish::unit (params);

  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      small.weights[N / 2 - params->anchor_y + j][N / 2 - params->anchor_x + i] =
          cuv_convolve_weight (params, i, j) * unit;
  launch_window<Small<N>::template Window> (runner, frame, small, params->border);
  return CUV_LAUNCHED (runner);
}

bool
cuv_convolve_cuda (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst)
{
  const Footprint footprint (params);
  const int reach = max (footprint.reach_x (), footprint.reach_y ());
  const auto method = reach <= 1 ? convolve_small<3>
      : reach == 2               ? convolve_small<5>
      : reach == 3               ? convolve_small<7>
      : params->weights          ? convolve_dense
                                 : convolve_separable;

  return method (runner, params, { *src, *dst, params->chroma });
}
