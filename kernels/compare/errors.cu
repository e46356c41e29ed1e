// One launch: blockIdx.y is the channel, and the last block to finish writes the totals straight to
// the host. All of them are integers, so the order of the blocks does not show.
#include <type_traits>

#include "compare/errors.h"
#include "core/results.cuh"
#include "core/totals.cuh"

// The unit of RELATIVE_SUM: 2^28 samples of 1 still fit.
constexpr float RELATIVE_ONE = 0x1p35f;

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
  RELATIVE_MAX, // See ratio_key.
  TOTALS
};

// In the runner's counters.
struct Shared {
  Total totals[CUV_COMPARED_CHANNELS][TOTALS];
  unsigned ticket;
};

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

// Within one unit in the last place. __fdividef would also test for huge divisors.
static __device__ __forceinline__ float
reciprocal (float value)
{
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

template <typename Sample>
struct Tally {
  static constexpr int RUN = 16 / sizeof (Sample);
  // A thread's share of the largest 8-bit plane fits 32 bits.
  std::conditional_t<sizeof (Sample) == 1, uint32_t, Total> squares_a = 0, squares_b = 0, dot = 0;
  uint32_t sum_a = 0, sum_b = 0, error_sum = 0, over_tolerance = 0, max_b = 0;
  uint32_t numerator = 0, denominator = 1; // Of the largest relative error.
  Total relative_sum = 0, max_error = 0;

  // The zeros past the end of a row change nothing.
  __device__ __forceinline__ void add (const CuvPlane &plane, const Bytes<16> &run_a,
      const Bytes<16> &run_b, uint32_t tolerance, uint32_t position)
  {
    uint32_t worst = 0;
    float relative = 0;

#pragma unroll
    for (int i = 0; i < RUN; i++) {
      const uint32_t a = load_sample<sizeof (Sample)> (plane, run_a, i),
                     b = load_sample<sizeof (Sample)> (plane, run_b, i);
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
      relative = fmaf ((float) error, reciprocal ((float) larger), relative);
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
  struct Runs {
    Bytes<16> a, b;
  };

  for_each_run<C == 1 ? 2 : 1> (
      cuv_div_up (a.width, tally.RUN), a.height,
      [&] (int byte, int y) {
        const int x = byte / sizeof (Sample);
        return Runs{ load_run<Sample, C> (a, channel, x, y),
          load_run<Sample, C> (b, channel, x, y) };
      },
      [&] (const Runs &runs, int byte, int y) {
        tally.add (a, runs.a, runs.b, tolerance, y << 16 | byte / sizeof (Sample));
      });
}

// For a ratio of at most 1, with a denominator of 16 bits. No two such ratios share 32 bits below
// the point, and those and the denominator give back the numerator.
static __device__ __forceinline__ Total
ratio_key (uint32_t numerator, uint32_t denominator)
{
  const uint32_t high = (numerator << 16) / denominator,
                 low = ((numerator << 16) % denominator << 16) / denominator;

  return (Total) high << 32 | low << 16 | denominator;
}

static double
decode_ratio (Total key)
{
  const Total denominator = key & 0xffff;

  return (double) (((key >> 16) * denominator + 0xffffffff) >> 32) / denominator;
}

// The last plane has C channels.
template <typename Sample, int C>
static __global__ void
__launch_bounds__ (RUN_THREADS, 2) errors_kernel (const __grid_constant__ CuvImage a,
    const __grid_constant__ CuvImage b, int tolerance, Shared *shared, Total *results)
{
  const int plane = cuv_plane_of_channel (&a, blockIdx.y);
  Tally<Sample> tally;

  if (C == 2 && plane == 0)
    tally_channel<Sample, 1> (tally, a.plane[0], b.plane[0], 0, tolerance);
  else
    tally_channel<Sample, C> (tally, a.plane[plane], b.plane[plane], blockIdx.y - plane, tolerance);

  const Total sums[MAX_B] = { tally.sum_a, tally.sum_b, tally.squares_a, tally.squares_b, tally.dot,
    tally.error_sum, tally.over_tolerance, tally.relative_sum };
  const Total maxima[TOTALS - MAX_B] = { tally.max_b, tally.max_error,
    ratio_key (tally.numerator, tally.denominator) };
  merge_totals<Sum> (sums, shared->totals[blockIdx.y]);
  merge_totals<Greatest> (maxima, shared->totals[blockIdx.y] + MAX_B);
  deliver (&shared->ticket, shared->totals, results, gridDim.y * TOTALS);
}

static CuvErrors
decode (const CuvPlane *plane, const Total *totals)
{
  const uint32_t position = ~(uint32_t) totals[MAX_ERROR];

  return { (uint64_t) plane->width * plane->height, totals[SUM_A], totals[SUM_B], totals[SQUARES_A],
    totals[SQUARES_B], totals[DOT], totals[ERROR_SUM], totals[OVER_TOLERANCE], (int) totals[MAX_B],
    (int) (totals[MAX_ERROR] >> 32), (int) (position & 0xffff), (int) (position >> 16),
    decode_ratio (totals[RELATIVE_MAX]), (double) totals[RELATIVE_SUM] / RELATIVE_ONE };
}

bool
cuv_errors_cuda (
    CuvRunner *runner, int tolerance, const CuvImage *a, const CuvImage *b, CuvErrors *errors)
{
  Shared *shared = (Shared *) cuv_counters (runner, sizeof (Shared));
  const int words = cuv_compared_channels (a) * TOTALS;
  Total *results = shared ? cuv_expect_cuda (runner, words) : nullptr;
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
  const dim3 blocks (run_blocks (runs, 1), cuv_compared_channels (a));

  kernel<<<blocks, RUN_THREADS, 0, runner->stream>>> (*a, *b, tolerance, shared, results);
  return CUV_LAUNCHED (runner) && when_arrived (runner, words, [=, image = *a] {
    for (int c = 0; c < cuv_compared_channels (&image); c++)
      errors[c] = decode (&image.plane[cuv_plane_of_channel (&image, c)], results + c * TOTALS);
  });
}
