// OpenCV's linear resize at 8 bits, and `nearest` as its case of one weight. A block works out the
// taps of its own columns and rows, so any number of regions is one launch. It reads only the rows
// that have weight, and each of them once.
#include "resize/access.cuh"
#include "resize/job.cuh"

constexpr int SIDE = 32, WARPS = 8, THREADS = SIDE * WARPS;

// Blocks spend a quarter of their time on their taps, so a decoder's frames gain from a full
// multiprocessor, even at 32 registers for each thread.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
constexpr int RESIDENT = 8;
#else
constexpr int RESIDENT = 4;
#endif

struct alignas (16) Tap {
  int sample[2];
  uint32_t weight[2];
};

static __device__ __forceinline__ Tap
make_tap (const Job &job, const CuvAxis &axis, int vertical, int i)
{
  int weights[2] = { 2048, 0 };
  const int first = job.params.method == CUV_RESIZE_NEAREST
      ? job.tables.of (vertical).first[i - axis.begin]
      : cuv_opencv_taps (&axis, vertical, i, weights);

  return { { axis.origin + cuv_clamp (first, 0, axis.size - 1),
               axis.origin + cuv_clamp (first + (weights[1] != 0), 0, axis.size - 1) },
    { (uint32_t) weights[0], (uint32_t) weights[1] } };
}

// For a warp with a tap of each row. Lists their source rows once each, and makes the tap's samples
// places in that list. Returns its length.
static __device__ __forceinline__ int
list_rows (Tap &tap, int *rows)
{
  const int lane = threadIdx.x, above = __shfl_up_sync (~0u, tap.sample[1], 1),
            last = lane ? above : -1;
  const bool two = tap.sample[1] != tap.sample[0];
  const unsigned first_is_new = __ballot_sync (~0u, tap.sample[0] > last),
                 second_is_new = __ballot_sync (~0u, two && tap.sample[1] > last);
  const int place =
      __popc (first_is_new << (31 - lane)) + __popc (second_is_new << (31 - lane)) - 1;

  if (first_is_new >> lane & 1)
    rows[place - two] = tap.sample[0];
  if (second_is_new >> lane & 1)
    rows[place] = tap.sample[1];
  tap.sample[0] = place - two;
  tap.sample[1] = place;
  return __popc (first_is_new) + __popc (second_is_new);
}

// cuv_weigh_down and cuv_round_down for four columns, two at a time in the halves of a word.
static __device__ __forceinline__ uint32_t
mix_rows (const Tap &row, uint4 upper, uint4 lower)
{
  auto weigh = [] (uint32_t weight, uint32_t a, uint32_t b) {
    return __byte_perm (weight * a, weight * b, 0x7632);
  };
  const uint32_t left = weigh (row.weight[0], upper.x, upper.y) +
      weigh (row.weight[1], lower.x, lower.y) + 0x20002,
                 right = weigh (row.weight[0], upper.z, upper.w) +
      weigh (row.weight[1], lower.z, lower.w) + 0x20002;

  return __byte_perm (left >> 2, right >> 2, 0x6420);
}

template <typename Reader>
static __global__ void
__launch_bounds__ (THREADS, Reader::READS == Reading::NV12 ? RESIDENT : 2)
    linear_kernel (const __grid_constant__ Job job, int height, Writing writing)
{
  constexpr int C = Reader::CHANNELS;
  __shared__ Tap taps[2][SIDE];
  __shared__ unsigned shown[2]; // A bit for each column, and for each row.
  __shared__ int rows[2 * SIDE], n_rows;
  __shared__ alignas (16) uint32_t middle[C][2 * SIDE][SIDE];

  const CuvTarget &target = job.params.target;
  const unsigned lane = threadIdx.x, warp = threadIdx.y;

  if (warp < 2) {
    const CuvAxis axis = job.axis (warp);
    const int i =
        warp ? blockIdx.y * height + min ((int) lane, height - 1) : blockIdx.x * SIDE + lane;
    const unsigned inside = __ballot_sync (~0u, i >= axis.begin && i < axis.end);
    Tap tap = make_tap (job, axis, warp, cuv_clamp (i, axis.begin, axis.end - 1));
    const int count = warp ? list_rows (tap, rows) : 0;

    taps[warp][lane] = tap;
    if (lane == 0)
      shown[warp] = inside;
    if (lane == 0 && warp)
      n_rows = count;
  }
  __syncthreads ();

  const Tap column = taps[0][lane];
  const uint32_t weights = column.weight[0] | column.weight[1] << 16;
  const int count = shown[0] && shown[1] ? n_rows : 0;

#pragma unroll(Reader::READS == Reading::NV12 ? 1 : 2)
  for (int i = 2 * warp; i < count; i += 2 * WARPS) {
    const int upper = rows[i], lower = rows[min (i + 1, count - 1)], *across = column.sample;
    const int columns[] = { across[0], across[1], across[0], across[1] },
              lines[] = { upper, upper, lower, lower };
    uint32_t square[C];

    Reader::read_four (job.params.source, columns, lines, square);
#pragma unroll
    for (int c = 0; c < C; c++) {
      middle[c][i][lane] =
          cuv_round_across (CUV_ARITHMETIC_OPENCV, __dp2a_lo (weights, square[c], 0u));
      middle[c][i + 1][lane] =
          cuv_round_across (CUV_ARITHMETIC_OPENCV, __dp2a_hi (weights, square[c], 0u));
    }
  }
  __syncthreads ();

  const int left = lane % 8 * 4, x = blockIdx.x * SIDE + left;
  const int j = 4 * warp + lane / 8, y = blockIdx.y * height + j;
  if (j >= height || x >= target.size[0] || y >= target.size[1])
    return;

  const Tap row = taps[1][j];
  const uint32_t mask =
      shown[1] >> j & 1 ? ((shown[0] >> left & 15) * 0x00204081 & 0x01010101) * 255 : 0;
  uint32_t words[C];
#pragma unroll
  for (int c = 0; c < C; c++)
    words[c] = mix_rows (row, *(const uint4 *) &middle[c][row.sample[0]][left],
        *(const uint4 *) &middle[c][row.sample[1]][left]);
  write_four (target, writing, x, y, mask, words);
}

void
launch_linear (CuvRunner *runner, const Job &job)
{
  const Writing writing = choose_writing (job.params.target, job.params.source.channels);

  // A small job waits for memory, so it is better off with fewer rows for each thread.
  const int height = job.fills (runner, 2 * SIDE, SIDE) ? SIDE : SIDE / 2;

  with_reader<false> (job.params.source, [&] (auto reader) {
    linear_kernel<decltype (reader)>
        <<<job.grid (SIDE, height), dim3 (SIDE, WARPS), 0, runner->stream>>> (job, height, writing);
  });
}
