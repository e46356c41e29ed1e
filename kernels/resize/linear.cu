// OpenCV's linear resize at 8 bits. A block works out the taps of its own columns and rows, so any
// number of regions is one launch, and reads only the pixels that it needs.
#include "resize/job.cuh"

constexpr int SIDE = 32, WARPS = 8, ROWS = SIDE / WARPS;

struct alignas (16) Tap {
  int sample[2];
  uint32_t weights; // Two of 16 bits.
  int inside; // A mask.
};

static __device__ __forceinline__ Tap
make_tap (const Job &job, int vertical, int i)
{
  const CuvAxis axis = job.axis (vertical);
  int weights[2];
  const int first =
      cuv_opencv_taps (&axis, vertical, cuv_clamp (i, axis.begin, axis.end - 1), weights);

  // Without weight, the second sample need not come from memory. That is so for whole, odd ratios.
  return { { axis.origin + cuv_clamp (first, 0, axis.size - 1),
               axis.origin + cuv_clamp (first + (weights[1] != 0), 0, axis.size - 1) },
    (uint32_t) (weights[0] | weights[1] << 16), -(i >= axis.begin && i < axis.end) };
}

template <typename Reader>
static __global__ void
__launch_bounds__ (SIDE *WARPS) linear_kernel (const __grid_constant__ Job job)
{
  constexpr int C = Reader::CHANNELS;
  constexpr CuvArithmetic OPENCV = CUV_ARITHMETIC_OPENCV;
  static_assert (SIDE * WARPS == 256, "a thread copies one value of each channel");
  __shared__ Tap taps[2][SIDE];
  __shared__ uint32_t values[C][256];

  const CuvTarget &target = job.params.target;
  const int thread = threadIdx.y * SIDE + threadIdx.x;
  uint32_t own_values[C];

#pragma unroll
  for (int c = 0; c < C; c++)
    own_values[c] = target.values ? __ldg (&target.values[256 * c + thread]) : thread;
  if (threadIdx.y < 2)
    taps[threadIdx.y][threadIdx.x] =
        make_tap (job, threadIdx.y, (threadIdx.y ? blockIdx.y : blockIdx.x) * SIDE + threadIdx.x);
#pragma unroll
  for (int c = 0; c < C; c++)
    values[c][thread] = own_values[c];
  __syncthreads ();

  const int x = blockIdx.x * SIDE + threadIdx.x, top = blockIdx.y * SIDE + threadIdx.y * ROWS;
  const Tap column = taps[0][threadIdx.x], *rows = &taps[1][threadIdx.y * ROWS];
  if (x >= target.size[0])
    return;

  // All loads come before the first store, so that their latencies overlap.
  uint32_t squares[ROWS][C] = {};
  bool any_inside = false;
#pragma unroll
  for (int j = 0; j < ROWS; j++)
    any_inside |= rows[j].inside;
  if (any_inside && column.inside) {
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
      const int *across = column.sample, *down = rows[j].sample;
      Reader::read_four (job.params.source, { across[0], across[1], across[0], across[1] },
          { down[0], down[0], down[1], down[1] }, squares[j]);
    }
  }

  uint32_t bits[ROWS][C];
#pragma unroll
  for (int j = 0; j < ROWS; j++) {
#pragma unroll
    for (int c = 0; c < C; c++) {
      const int upper = cuv_round_across (OPENCV, __dp2a_lo (column.weights, squares[j][c], 0u)),
                lower = cuv_round_across (OPENCV, __dp2a_hi (column.weights, squares[j][c], 0u));
      const int sum = (int) cuv_weigh_down (OPENCV, rows[j].weights & 0xffff, upper) +
          (int) cuv_weigh_down (OPENCV, rows[j].weights >> 16, lower);

      const int inside = column.inside & rows[j].inside;

      bits[j][c] = values[c][((sum + 2) >> 2 & inside) | (target.fill[c] & ~inside)];
    }
  }

  auto store = [&] (auto sample) {
    uint8_t *pixel = cuv_target_pixel (&target, blockIdx.z, x, top);
#pragma unroll
    for (int j = 0; j < ROWS && top + j < target.size[1]; j++, pixel += target.step[1]) {
      uint8_t *place = pixel;
#pragma unroll
      for (int c = 0; c < C; c++, place += target.channel_step)
        *(decltype (sample) *) place = bits[j][c];
    }
  };
  if (target.bytes == 4)
    store (uint32_t ());
  else if (target.bytes == 2)
    store (uint16_t ());
  else
    store (uint8_t ());
}

void
launch_linear (CuvRunner *runner, const Job &job)
{
  const int *size = job.params.target.size;
  const dim3 grid (cuv_div_up (size[0], SIDE), cuv_div_up (size[1], SIDE), job.placements.count);

  with_reader<false> (job.params.source, [&] (auto reader) {
    linear_kernel<decltype (reader)><<<grid, dim3 (SIDE, WARPS), 0, runner->stream>>> (job);
  });
}
