// One launch scores all channels and scales. A thread walks down a column of windows: it filters
// across from shared memory, and down from the last 11 rows in its registers.
//
// It works on s = a + b and d = a - b, in which each factor is 1 minus a loss:
//
//   luminance = 1 - 2 mean_d^2 / (mean_s^2 + mean_d^2 + 2 C1), and structure alike from variances.
//
// So equal planes score exactly 1, and the rounding of floats shrinks with the loss.
#include "core/results.cuh"
#include "core/totals.cuh"
#include "ssim/scales.h"

constexpr int RADIUS = CUV_SSIM_RADIUS, SIDE = CUV_SSIM_SIDE;
constexpr int THREADS = 128, TILE_HEIGHT = 6 * SIDE - 2 * RADIUS;
// The unit of the totals. They are integers, so that the order of the blocks does not show.
constexpr float LOSS_ONE = 0x1p32f;

struct Window {
  float weight[SIDE];
};

// In the runner's counters.
struct Shared {
  Total losses[2 * CUV_SSIM_MAX_PAIRS]; // Of each pair's SSIM and structure.
  unsigned ticket;
};

struct FirstTiles {
  int of_pair[CUV_SSIM_MAX_PAIRS + 1];
};

static __device__ __forceinline__ int
reflect (int i, int size)
{
  return cuv_border_index (i, size, CUV_BORDER_REFLECT);
}

template <typename Sample>
static __device__ __forceinline__ int
load (const CuvPlane &plane, int x, int y)
{
  const int bits = ((const Sample *) cuv_row (&plane, y))[x * plane.channels];
  return sizeof (Sample) == 2 ? min (bits >> plane.shift, cuv_full_scale (&plane)) : bits;
}

// Calls visit (row, loss of SSIM, loss of structure) for the windows that start at column `left`
// plus the thread's index, and at the `rows` rows from `top` on. The whole block must come here.
template <typename Visit>
static __device__ __forceinline__ void
for_each_window (
    const CuvSsimPair &pair, const Window &window, int left, int top, int rows, Visit visit)
{
  __shared__ float2 samples[SIDE][THREADS + 2 * RADIUS];
  const CuvPlane a = pair.plane[0], b = pair.plane[1];
  const float c1 = 2 * (float) pair.c1, c2 = 2 * (float) pair.c2;
  // Variances are taken around the tile's first sample, so that flat pictures do not cancel.
  const int pivot_a = cuv_ssim_load (&a, reflect (left, a.width), reflect (top, a.height)),
            pivot_b = cuv_ssim_load (&b, reflect (left, a.width), reflect (top, a.height));
  // The first threads also fetch one sample each of the columns to the right of the block.
  const int extra_row = threadIdx.x / (2 * RADIUS), extra = THREADS + threadIdx.x % (2 * RADIUS);
  const int own_x = reflect (left + threadIdx.x, a.width),
            extra_x = reflect (left + extra, a.width);
  float4 across[SIDE] = {};

#pragma unroll 1
  for (int first = 0; first < rows + 2 * RADIUS; first += SIDE) {
    int rows_at[SIDE + 1], first_of[SIDE + 1], second_of[SIDE + 1];
#pragma unroll
    for (int i = 0; i <= SIDE; i++)
      rows_at[i] = reflect (top + first + (i < SIDE ? i : extra_row), a.height);
    // With no branch between them, all the loads are in flight at once.
    const auto fetch = [&] (auto type) {
#pragma unroll
      for (int i = 0; i <= SIDE; i++) {
        first_of[i] = load<decltype (type)> (a, i < SIDE ? own_x : extra_x, rows_at[i]) - pivot_a;
        second_of[i] = load<decltype (type)> (b, i < SIDE ? own_x : extra_x, rows_at[i]) - pivot_b;
      }
    };
    a.bytes == 1 ? fetch (uint8_t ()) : a.bytes == 2 ? fetch (uint16_t ()) : fetch (uint32_t ());

    __syncthreads ();
#pragma unroll
    for (int i = 0; i <= SIDE; i++)
      if (i < SIDE || extra_row < SIDE)
        (i < SIDE ? samples[i % SIDE][threadIdx.x] : samples[extra_row][extra]) = {
          (float) (first_of[i] + second_of[i]), (float) (first_of[i] - second_of[i])
        };
    __syncthreads ();

#pragma unroll
    for (int i = 0; i < SIDE; i++) {
      float4 sum = {};
#pragma unroll
      for (int tap = 0; tap < SIDE; tap++) {
        const float2 sample = samples[i][threadIdx.x + tap];
        const float s = window.weight[tap] * sample.x, d = window.weight[tap] * sample.y;
        sum = { sum.x + s, sum.y + d, fmaf (s, sample.x, sum.z), fmaf (d, sample.y, sum.w) };
      }
      across[i] = sum;

      const int row = first + i - 2 * RADIUS;
      if (row < 0 || row >= rows)
        continue;
      sum = {};
#pragma unroll
      for (int tap = 0; tap < SIDE; tap++) {
        const float4 line = across[(i + 1 + tap) % SIDE];
        const float weight = window.weight[tap];
        sum = { fmaf (weight, line.x, sum.x), fmaf (weight, line.y, sum.y),
          fmaf (weight, line.z, sum.z), fmaf (weight, line.w, sum.w) };
      }
      const float variance_s = fmaxf (fmaf (-sum.x, sum.x, sum.z), 0),
                  variance_d = fmaxf (fmaf (-sum.y, sum.y, sum.w), 0);
      const float s = sum.x + (float) (pivot_a + pivot_b), d = sum.y + (float) (pivot_a - pivot_b);
      const float luminance = __fdividef (2 * d * d, s * s + d * d + c1),
                  structure = __fdividef (2 * variance_d, variance_s + variance_d + c2);
      visit (row, luminance + structure * (1 - luminance), structure);
    }
  }
}

CUV_INLINE int
tiles_across (const CuvPlane *plane)
{
  return cuv_div_up (plane->width - 2 * RADIUS, THREADS);
}

static __global__ void
__launch_bounds__ (THREADS) score_kernel (const __grid_constant__ CuvSsimPairs pairs,
    const __grid_constant__ FirstTiles first_tile, const __grid_constant__ Window window,
    Shared *shared, Total *results)
{
  int index = 0;
  while ((int) blockIdx.x >= first_tile.of_pair[index + 1])
    index++;

  const CuvSsimPair &pair = pairs.pair[index];
  const int tile = blockIdx.x - first_tile.of_pair[index];
  const int left = tile % tiles_across (pair.plane) * THREADS,
            top = tile / tiles_across (pair.plane) * TILE_HEIGHT;
  float losses[2] = {};

  for_each_window (pair, window, left, top,
      min (TILE_HEIGHT, pair.plane->height - 2 * RADIUS - top),
      [&] (int, float ssim, float structure) {
        losses[0] += ssim;
        losses[1] += structure;
      });

#pragma unroll
  for (int i = 0; i < 2; i++) {
    float loss = left + (int) threadIdx.x < pair.plane->width - 2 * RADIUS ? losses[i] : 0;
#pragma unroll
    for (int step = 1; step < 32; step *= 2)
      loss += __shfl_xor_sync (~0u, loss, step);
    if (threadIdx.x % 32 == 0)
      atomicAdd (&shared->losses[2 * index + i], (Total) __float2ll_rn (loss * LOSS_ONE));
  }
  deliver (&shared->ticket, shared->losses, results, 2 * pairs.count);
}

// blockIdx.z counts the planes from those of pair `first` on.
static __global__ void
halve_kernel (const __grid_constant__ CuvSsimPairs pairs, int first)
{
  const CuvSsimPair &pair = pairs.pair[first + blockIdx.z / 2];
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < pair.plane->width && y < pair.plane->height)
    cuv_ssim_halve_at (
        &pairs.pair[pair.finer].plane[blockIdx.z % 2], &pair.plane[blockIdx.z % 2], x, y);
}

static __global__ void
__launch_bounds__ (THREADS) map_kernel (const __grid_constant__ CuvSsimPair pair,
    const __grid_constant__ Window window, const __grid_constant__ CuvPlane dst)
{
  const int left = blockIdx.x * THREADS, top = blockIdx.y * TILE_HEIGHT, x = left + threadIdx.x;

  for_each_window (pair, window, left - RADIUS, top - RADIUS, min (TILE_HEIGHT, dst.height - top),
      [&] (int row, float loss, float) {
        if (x < dst.width)
          cuv_store (&dst, cuv_row (&dst, top + row), x,
              __float2int_rn ((1 - loss) * (float) cuv_full_scale (&dst)));
      });
}

static Window
make_window ()
{
  double exact[SIDE];
  Window window;

  cuv_ssim_window (exact);
  for (int i = 0; i < SIDE; i++)
    window.weight[i] = (float) exact[i];
  return window;
}

// One launch for each scale. Its first pair is its largest.
static bool
halve_all (CuvRunner *runner, const CuvSsimPairs &pairs)
{
  for (int first = 0, end = 0; first < pairs.count; first = end) {
    const CuvSsimPair &pair = pairs.pair[first];

    while (end < pairs.count && pairs.pair[end].scale == pair.scale)
      end++;
    const dim3 block (64, 4),
        grid (cuv_div_up (pair.plane->width, block.x), cuv_div_up (pair.plane->height, block.y),
            2 * (end - first));
    if (pair.scale > 0)
      halve_kernel<<<grid, block, 0, runner->stream>>> (pairs, first);
  }
  return CUV_LAUNCHED (runner);
}

static bool
find_scores (CuvRunner *runner, const CuvSsimPairs &pairs, int channels, CuvSsim *scores)
{
  Shared *shared = (Shared *) cuv_counters (runner, sizeof (Shared));
  Total *results = shared ? cuv_expect_cuda (runner, 2 * pairs.count) : nullptr;
  if (!results || !halve_all (runner, pairs))
    return false;

  FirstTiles first = {};
  for (int i = 0; i < pairs.count; i++) {
    const CuvPlane *plane = pairs.pair[i].plane;
    first.of_pair[i + 1] = first.of_pair[i] +
        tiles_across (plane) * cuv_div_up (plane->height - 2 * RADIUS, TILE_HEIGHT);
  }
  const int tiles = first.of_pair[pairs.count];
  const Window window = make_window ();
  score_kernel<<<tiles, THREADS, 0, runner->stream>>> (pairs, first, window, shared, results);
  return CUV_LAUNCHED (runner) && when_arrived (runner, 2 * pairs.count, [=] {
    CuvSsimMeans means[CUV_SSIM_MAX_PAIRS];

    for (int i = 0; i < pairs.count; i++) {
      const double all = LOSS_ONE * cuv_ssim_windows (pairs.pair[i].plane);
      means[i] = { 1 - (double) results[2 * i] / all, 1 - (double) results[2 * i + 1] / all };
    }
    cuv_ssim_score (&pairs, means, channels, scores);
  });
}

bool
cuv_ssim_cuda (
    CuvRunner *runner, bool multiscale, const CuvImage *a, const CuvImage *b, CuvSsim *scores)
{
  CuvSsimPairs pairs;

  if (!cuv_ssim_list (runner, 0, multiscale, a, b, &pairs))
    return false;
  if (pairs.count > 0)
    return find_scores (runner, pairs, a->n_planes, scores);
  cuv_ssim_score (&pairs, nullptr, a->n_planes, scores);
  return true;
}

bool
cuv_ssim_map_cuda (CuvRunner *runner, const CuvPlane *a, const CuvPlane *b, const CuvPlane *dst)
{
  const dim3 grid (cuv_div_up (dst->width, THREADS), cuv_div_up (dst->height, TILE_HEIGHT));
  const CuvSsimPair pair = cuv_ssim_pair (a, b);
  const Window window = make_window ();

  map_kernel<<<grid, THREADS, 0, runner->stream>>> (pair, window, *dst);
  return CUV_LAUNCHED (runner);
}
