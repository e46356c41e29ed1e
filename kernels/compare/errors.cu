// One launch: blockIdx.y is the channel, and the last block to finish writes the totals straight to
// the host. All of them are integers, so the order of the blocks does not show.
#include <type_traits>

#include "compare/errors.h"
#include "core/histogram.cuh"

// With this many blocks a thread's totals of the largest 8-bit plane fit 32 bits.
constexpr int THREADS = 256, MAX_BLOCKS = 512;
// The unit of RELATIVE_SUM: 2^28 samples of 1 still fit.
constexpr float RELATIVE_ONE = 0x1p35f;

using Total = unsigned long long;
enum {
  SUM_A,
  SUM_B,
  SQUARES_A,
  SQUARES_B,
  DOT,
  ERROR_SUM,
  OVER_TOLERANCE,
  RELATIVE_SUM,
  // From here on they are maxima.
  MAX_B,
  MAX_ERROR, // The error above its inverted position, so that the first wins a tie.
  RELATIVE_MAX, // The bits of a double, which order as it does.
  TOTALS
};

// Zero between frames.
struct Shared {
  Total totals[CUV_COMPARED_CHANNELS][TOTALS];
  unsigned ticket;
};

static __device__ __forceinline__ Total
merge (int which, Total a, Total b)
{
  return which < MAX_B ? a + b : max (a, b);
}

// A run is 16 bytes of one channel. In memory, those of its C channels are interleaved.
template <typename Sample, int C>
static __device__ __forceinline__ Bytes<16>
load_run (const CuvPlane &plane, int channel, int x, int y)
{
  constexpr int SIZE = sizeof (Sample);
  const int start = x * C * SIZE, count = cuv_row_bytes (&plane) - start;
  Bytes<16> all[C], run = {};

#pragma unroll
  for (int i = 0; i < C; i++)
    all[i] = load_bytes<16> (cuv_row (&plane, y) + start + 16 * i, count - 16 * i);
#pragma unroll
  for (int c = 0; c < min (C, CUV_COMPARED_CHANNELS); c++) {
    if (c != channel)
      continue;
#pragma unroll
    for (int i = 0; i < 16; i++) {
      const int from = (i / SIZE * C + c) * SIZE + i % SIZE, to = i % 4 * 4;
      run.word[i / 4] = __byte_perm (run.word[i / 4], all[from / 16].word[from % 16 / 4],
          (0x3210 & ~(15 << to)) | (4 + from % 4) << to);
    }
  }
  return C == 1 ? all[0] : run;
}

template <typename Sample>
struct Tally {
  static constexpr int RUN = 16 / sizeof (Sample);
  std::conditional_t<sizeof (Sample) == 1, uint32_t, Total> squares_a = 0, squares_b = 0, dot = 0;
  uint32_t sum_a = 0, sum_b = 0, error_sum = 0, over_tolerance = 0, max_b = 0;
  uint32_t numerator = 0, denominator = 1; // Of the largest relative error.
  Total relative_sum = 0, max_error = 0;

  static __device__ __forceinline__ uint32_t sample (
      const CuvPlane &plane, const Bytes<16> &run, int i)
  {
    if (sizeof (Sample) == 1)
      return run[i];
    return min (
        (int) (run.word[i / 2] >> i % 2 * 16 & 0xffff) >> plane.shift, cuv_full_scale (&plane));
  }

  // The zeros past the end of a row change nothing.
  __device__ __forceinline__ void add (const CuvPlane &plane, const Bytes<16> &run_a,
      const Bytes<16> &run_b, uint32_t tolerance, uint32_t position)
  {
    uint32_t worst = 0;
    float relative = 0;

#pragma unroll
    for (int i = 0; i < RUN; i++) {
      const uint32_t a = sample (plane, run_a, i), b = sample (plane, run_b, i);
      const uint32_t error = __usad (a, b, 0), larger = max (max (a, b), 1u);

      if constexpr (sizeof (Sample) == 2) {
        sum_a += a;
        sum_b += b;
        squares_a += (Total) a * a;
        squares_b += (Total) b * b;
        dot += (Total) a * b;
      } else if (i % 4 == 0) {
        const uint32_t four_a = run_a.word[i / 4], four_b = run_b.word[i / 4];
        sum_a = __dp4a (four_a, 0x01010101u, sum_a);
        sum_b = __dp4a (four_b, 0x01010101u, sum_b);
        squares_a = __dp4a (four_a, four_a, squares_a);
        squares_b = __dp4a (four_b, four_b, squares_b);
        dot = __dp4a (four_a, four_b, dot);
      }
      error_sum += error;
      over_tolerance += error > tolerance;
      max_b = max (max_b, b);
      worst = max (worst, error * 16 + 15 - i);
      relative += __fdividef ((float) error, (float) larger);
      if (error * denominator > numerator * larger) {
        numerator = error;
        denominator = larger;
      }
    }
    relative_sum += (Total) __float2ll_rn (relative * RELATIVE_ONE);
    max_error = max (max_error, (Total) (worst / 16) << 32 | ~(position + 15 - worst % 16));
  }
};

template <typename Sample, int C>
static __device__ __forceinline__ void
tally_channel (
    Tally<Sample> &tally, const CuvPlane &a, const CuvPlane &b, int channel, int tolerance)
{
  const unsigned across = cuv_div_up (a.width, tally.RUN), runs = across * a.height;

  for (unsigned i = blockIdx.x * THREADS + threadIdx.x; i < runs; i += gridDim.x * THREADS) {
    const int x = i % across * tally.RUN, y = i / across;

    tally.add (a, load_run<Sample, C> (a, channel, x, y), load_run<Sample, C> (b, channel, x, y),
        tolerance, y << 16 | x);
  }
}

// The last plane has C channels.
template <typename Sample, int C>
static __global__ void
__launch_bounds__ (THREADS) errors_kernel (const __grid_constant__ CuvImage a,
    const __grid_constant__ CuvImage b, int tolerance, Shared *shared, Total *results)
{
  __shared__ Total warps[THREADS / 32][TOTALS];
  const int plane = cuv_plane_of_channel (&a, blockIdx.y);
  Tally<Sample> tally;

  if (C == 2 && plane == 0)
    tally_channel<Sample, 1> (tally, a.plane[0], b.plane[0], 0, tolerance);
  else
    tally_channel<Sample, C> (tally, a.plane[plane], b.plane[plane], blockIdx.y - plane, tolerance);

  Total totals[TOTALS] = { tally.sum_a, tally.sum_b, tally.squares_a, tally.squares_b, tally.dot,
    tally.error_sum, tally.over_tolerance, tally.relative_sum, tally.max_b, tally.max_error,
    (Total) __double_as_longlong ((double) tally.numerator / tally.denominator) };
#pragma unroll
  for (int i = 0; i < TOTALS; i++) {
#pragma unroll
    for (int step = 1; step < 32; step *= 2)
      totals[i] = merge (i, totals[i], __shfl_xor_sync (~0u, totals[i], step));
    if (threadIdx.x % 32 == 0)
      warps[threadIdx.x / 32][i] = totals[i];
  }
  __syncthreads ();

  if (const int i = threadIdx.x; i < TOTALS) {
    Total total = 0;
    for (const auto &warp : warps)
      total = merge (i, total, warp[i]);
    if (i < MAX_B)
      atomicAdd (&shared->totals[blockIdx.y][i], total);
    else
      atomicMax (&shared->totals[blockIdx.y][i], total);
  }
  if (is_last_block (&shared->ticket, gridDim.x * gridDim.y) && threadIdx.x < gridDim.y * TOTALS)
    results[threadIdx.x] =
        atomicExch (&shared->totals[threadIdx.x / TOTALS][threadIdx.x % TOTALS], 0);
}

static CuvErrors
decode (const CuvPlane *plane, const Total *totals)
{
  const uint32_t position = ~(uint32_t) totals[MAX_ERROR];
  CuvErrors errors = { (uint64_t) plane->width * plane->height, totals[SUM_A], totals[SUM_B],
    totals[SQUARES_A], totals[SQUARES_B], totals[DOT], totals[ERROR_SUM], totals[OVER_TOLERANCE],
    (int) totals[MAX_B], (int) (totals[MAX_ERROR] >> 32), (int) (position & 0xffff),
    (int) (position >> 16), 0, (double) totals[RELATIVE_SUM] / RELATIVE_ONE };

  memcpy (&errors.relative_max, &totals[RELATIVE_MAX], sizeof (double));
  return errors;
}

bool
cuv_errors_cuda (
    CuvRunner *runner, int tolerance, const CuvImage *a, const CuvImage *b, CuvErrors *errors)
{
  Shared *shared = (Shared *) cuv_scratch_cuda (runner, sizeof (Shared));
  Total *results = shared ? (Total *) cuv_readback_cuda (runner, sizeof shared->totals) : nullptr;
  if (!results)
    return false;

  const CuvPlane *first = &a->plane[0];
  const int interleaved = a->plane[a->n_planes - 1].channels;
  const auto kernel = first->bytes == 2
      ? (interleaved == 1 ? errors_kernel<uint16_t, 1> : errors_kernel<uint16_t, 2>)
      : interleaved == 1 ? errors_kernel<uint8_t, 1>
      : interleaved == 2 ? errors_kernel<uint8_t, 2>
      : interleaved == 3 ? errors_kernel<uint8_t, 3>
                         : errors_kernel<uint8_t, 4>;
  const int runs = cuv_div_up (first->width * first->bytes, 16) * first->height;
  const dim3 blocks (
      cuv_clamp (cuv_div_up (runs, 2 * THREADS), 1, MAX_BLOCKS), cuv_compared_channels (a));

  kernel<<<blocks, THREADS, 0, runner->stream>>> (*a, *b, tolerance, shared, results);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;
  for (int c = 0; c < cuv_compared_channels (a); c++)
    errors[c] = decode (&a->plane[cuv_plane_of_channel (a, c)], results + c * TOTALS);
  return true;
}
