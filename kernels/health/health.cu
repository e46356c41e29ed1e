// One launch, whose last block writes the results straight to the host.
#include "core/results.cuh"
#include "core/totals.cuh"
#include "health/health.h"

enum {
  LAPLACIAN,
  SQUARES,
  CHANGE,
  DARK,
  BRIGHT,
  SUMS
};

// In the runner's counters.
struct HealthTotals {
  Total sums[SUMS];
  unsigned ticket;
};

template <int BYTES>
static __global__ void
__launch_bounds__ (RUN_THREADS) health_kernel (const __grid_constant__ CuvPlane src,
    const CuvHealthLimits limits, Bytes<16> *previous_runs, HealthTotals *totals, Total *results)
{
  constexpr int N = 16 / BYTES;
  const int across = cuv_div_up (src.width, N);
  Total sums[SUMS] = {};
  auto fetch = [&] (int x, int y) {
    const uint8_t *row = cuv_row (&src, cuv_border_index (y, src.height, CUV_BORDER_REFLECT101));
    return load_bytes<16> (row + x, src.width * BYTES - x);
  };

  for_each_run<1> (across, src.height, fetch, [&] (Bytes<16> run, int x, int y) {
    auto beside = [&] (int column) {
      return cuv_load (
          &src, cuv_row (&src, y), cuv_border_index (column, src.width, CUV_BORDER_REFLECT101));
    };
    Bytes<16> *kept = previous_runs + y * across + x / 16;
    const Bytes<16> above = fetch (x, y - 1), below = fetch (x, y + 1), previous = *kept;
    const int count = min (N, src.width - x / BYTES), last = beside (x / BYTES + count);
    int left = beside (x / BYTES - 1), sum = 0, change = 0, dark = 0, bright = 0;

    *kept = run;
#pragma unroll
    for (int i = 0; i < N; i++) {
      if (i >= count)
        continue;
      const int value = load_sample<BYTES> (src, run, i);
      const int right = i + 1 < count ? load_sample<BYTES> (src, run, (i + 1) % N) : last;
      const int laplacian = left + right + load_sample<BYTES> (src, above, i) +
          load_sample<BYTES> (src, below, i) - 4 * value;
      sum += laplacian;
      sums[SQUARES] += (long long) laplacian * laplacian;
      change += abs (value - load_sample<BYTES> (src, previous, i));
      dark += value <= limits.dark;
      bright += value >= limits.bright;
      left = value;
    }
    sums[LAPLACIAN] += sum;
    sums[CHANGE] += change;
    sums[DARK] += dark;
    sums[BRIGHT] += bright;
  });

  merge_totals<Sum> (sums, totals->sums);
  deliver (&totals->ticket, totals->sums, results, SUMS);
}

bool
cuv_health_cuda (CuvRunner *runner, CuvHealthState *state, const CuvHealthLimits *limits,
    const CuvPlane *src, CuvHealth *health)
{
  const int runs = cuv_div_up (cuv_row_bytes (src), 16) * src->height;
  auto *previous = (Bytes<16> *) cuv_health_open (runner, state, src, runs * sizeof (Bytes<16>));
  auto *totals = (HealthTotals *) cuv_counters (runner, sizeof (HealthTotals));
  Total *sums = previous && totals ? cuv_expect_cuda (runner, SUMS) : nullptr;
  if (!sums)
    return false;

  const auto kernel = src->bytes == 1 ? health_kernel<1> : health_kernel<2>;
  kernel<<<run_blocks (runs, 1), RUN_THREADS, 0, runner->stream>>> (
      *src, *limits, previous, totals, sums);
  return CUV_LAUNCHED (runner) && when_arrived (runner, SUMS, [=] {
    *health = { (int64_t) sums[LAPLACIAN], sums[SQUARES], state->previous.follows, sums[CHANGE],
      sums[DARK], sums[BRIGHT] };
  });
}
