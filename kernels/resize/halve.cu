// At a ratio of exactly 2, `linear` and `area` are both the rounded mean of four pixels. This does
// that for interleaved bytes at the speed of memory.
#include "resize/access.cuh"
#include "resize/job.cuh"

constexpr int COLUMNS = 32;

// A thread makes 8 bytes, or 24 for three channels, so that it holds whole pixels.
template <int C>
constexpr int RUNS = C == 3 ? 3 : 1;
template <int C>
constexpr int ROWS = C == 3 ? 1 : 8;

template <int C>
static __global__ void
__launch_bounds__ (COLUMNS *ROWS<C>) halve_kernel (const uint8_t *src, ptrdiff_t src_pitch,
    uint8_t *dst, ptrdiff_t dst_pitch, int row_bytes, int height)
{
  // The warp's output passes through here, so that neighbouring threads store neighbouring bytes.
  __shared__ Bytes<8> lines[ROWS<C>][COLUMNS * RUNS<C>];
  const int lane = threadIdx.x, left = blockIdx.x * COLUMNS * 8 * RUNS<C>,
            y = blockIdx.y * ROWS<C> + threadIdx.y;
  if (y >= height)
    return;

  Bytes<16> in[2][RUNS<C>];
#pragma unroll
  for (int i = 0; i < 2 * RUNS<C>; i++) {
    const int at = 2 * left + 16 * (lane * RUNS<C> + i / 2);
    in[i % 2][i / 2] = load_bytes<16> (src + (2 * y + i % 2) * src_pitch + at, 2 * row_bytes - at);
  }

  auto mean = [&] (int byte) {
    const int a = byte / C * 2 * C + byte % C, b = a + C;
    return (in[0][a / 16][a % 16] + in[0][b / 16][b % 16] + in[1][a / 16][a % 16] +
               in[1][b / 16][b % 16] + 2) >>
        2;
  };
  Bytes<8> out[RUNS<C>], *means = lines[threadIdx.y];
#pragma unroll
  for (int i = 0; i < 2 * RUNS<C>; i++)
    out[i / 2].word[i % 2] =
        pack_low_bytes (mean (4 * i), mean (4 * i + 1), mean (4 * i + 2), mean (4 * i + 3));
  if constexpr (RUNS < C >> 1) {
#pragma unroll
    for (int run = 0; run < RUNS<C>; run++)
      means[lane * RUNS<C> + run] = out[run];
    __syncwarp ();
  }
#pragma unroll
  for (int run = 0; run < RUNS<C>; run++) {
    const int i = lane + run * COLUMNS, at = left + 8 * i;
    store_bytes (dst + y * dst_pitch + at, RUNS<C> > 1 ? means[i] : out[run], row_bytes - at);
  }
}

bool
launch_halve (CuvRunner *runner, const Job &job)
{
  const CuvResize &params = job.params;
  const CuvTarget &target = params.target;
  const int channels = params.source.channels;
  const auto &from = params.source.component[0];
  const uint8_t *src = from.data;

  if ((params.method != CUV_RESIZE_LINEAR && params.method != CUV_RESIZE_AREA) ||
      job.placements.count > 1 || !is_interleaved (params.source) || target.bytes > 1 ||
      (channels > 1 && target.channel_step > 1) || target.step[0] != channels)
    return false;
  for (int vertical = 0; vertical < 2; vertical++) {
    const CuvAxis axis = cuv_axis (&params, &job.placements.near->placement, vertical);

    if (axis.ratio != 2 || axis.shift != 0 || axis.pad != 0 || axis.enlarges ||
        axis.end != target.size[vertical] || axis.size < 2 * axis.end)
      return false;
    src += axis.origin * from.step[vertical];
  }

  const decltype (&halve_kernel<1>) kernels[] = { halve_kernel<1>, halve_kernel<2>, halve_kernel<3>,
    halve_kernel<4> };
  const int row_bytes = target.size[0] * channels, rows = channels == 3 ? ROWS<3> : ROWS<1>;
  const dim3 grid (cuv_div_up (row_bytes, COLUMNS * 8 * (channels == 3 ? RUNS<3> : 1)),
      cuv_div_up (target.size[1], rows));
  kernels[channels - 1]<<<grid, dim3 (COLUMNS, rows), 0, runner->stream>>> (
      src, from.step[1], target.data, target.step[1], row_bytes, target.size[1]);
  return true;
}
