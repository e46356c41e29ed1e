// One launch for each pass. blockIdx.y is the guess, and a thread takes a column of a cell. The
// last block to finish makes the step, so the host waits only for the verdict.
#include "align/refine.h"
#include "core/chain.cuh"
#include "core/totals.cuh"

constexpr int CELLS = 32, THREADS = CELLS * CUV_CELL_SIDE, WARPS = THREADS / 32;

// In the runner's counters.
struct Shared {
  Total totals[CUV_MAX_GUESSES][CUV_TERMS];
  unsigned ticket;
};

static __device__ __forceinline__ void
add_cells (const CuvPass &pass, CuvGuess guess, float noise, Total *totals)
{
  __shared__ float cells[CUV_TERMS][CELLS + 1];
  const int own = threadIdx.x / CUV_CELL_SIDE, column = threadIdx.x % CUV_CELL_SIDE;
  const int index = blockIdx.x * CELLS + own, count = pass.across * pass.down;
  const CuvCell cell = cuv_place_cell (&pass, &guess, min (index, count - 1));
  float sums[CUV_CELL_SUMS], terms[CUV_TERMS];

  cuv_sum_column (&pass, &cell, column, sums);
#pragma unroll
  for (int step = 1; step < CUV_CELL_SIDE; step *= 2)
#pragma unroll
    for (float &sum : sums)
      sum += __shfl_xor_sync (~0u, sum, step);
  if (column == 0) {
    cuv_cell_terms (&pass, &guess, noise, &cell, sums, terms);
#pragma unroll
    for (int i = 0; i < CUV_TERMS; i++)
      cells[i][own] = index < count ? terms[i] : 0;
  }
  __syncthreads ();
  for (int i = threadIdx.x / 32; i < CUV_TERMS; i += WARPS) {
    const Total total = warp_total<Sum> ((Total) cuv_fixed_term (cells[i][threadIdx.x % 32]));

    if (threadIdx.x % 32 == 0)
      atomicAdd (&totals[i], total);
  }
}

// For one warp, with a thread for each guess.
static __device__ __forceinline__ void
make_step (const CuvPass &pass, const float (*totals)[CUV_TERMS], CuvGuesses *all)
{
  const int own = threadIdx.x;
  int count = all->count;

  if (own < count)
    cuv_update_guess (&pass, totals[own], &all->guess[own]);
  __syncwarp ();
  if (pass.keep < pass.guesses) {
    if (own < count)
      all->guess[own].misfit = cuv_misfit (all, own);
    __syncwarp ();

    const bool stays = own < count && !cuv_is_beaten (&pass, all, own);
    const unsigned left = __ballot_sync (~0u, stays);
    const int rank = stays ? cuv_rank_guess (all, left, own) : 0;
    const CuvGuess guess = all->guess[stays ? own : 0];

    __syncwarp ();
    if (stays)
      all->guess[rank] = guess;
    count = __popc (left);
    __syncwarp ();
  }
  if (own == 0)
    cuv_end_pass (&pass, all, count);
}

static __global__ void
__launch_bounds__ (THREADS, 2) refine_kernel (
    const __grid_constant__ CuvPass pass, CuvGuesses *guesses, Shared *shared, Total *verdict)
{
  wait_for_previous ();

  if ((int) blockIdx.y < guesses->count)
    add_cells (pass, guesses->guess[blockIdx.y], guesses->noise, shared->totals[blockIdx.y]);
  if (!is_last_block (&shared->ticket, gridDim.x * gridDim.y))
    return;

  constexpr int WORDS = sizeof (CuvGuesses) / sizeof (int);
  __shared__ CuvGuesses all;
  __shared__ float totals[CUV_MAX_GUESSES][CUV_TERMS];

  for (int i = threadIdx.x; i < WORDS; i += THREADS)
    ((int *) &all)[i] = ((const int *) guesses)[i];
  for (int i = threadIdx.x; i < guesses->count * CUV_TERMS; i += THREADS)
    ((float *) totals)[i] =
        cuv_float_total ((long long) atomicExch ((Total *) shared->totals + i, 0));
  __syncthreads ();
  if (threadIdx.x < 32)
    make_step (pass, totals, &all);
  __syncthreads ();
  for (int i = threadIdx.x; i < WORDS; i += THREADS)
    ((int *) guesses)[i] = ((const int *) &all)[i];
  if (verdict && threadIdx.x == 0) {
    const CuvVerdict result = cuv_verdict_of (&all);

    for (size_t i = 0; i < sizeof result / sizeof (Total); i++)
      verdict[i] = result.words[i];
  }
}

bool
cuv_refine_cuda (
    CuvRunner *runner, const CuvPass *passes, int count, CuvGuesses *guesses, CuvVerdict *verdict)
{
  constexpr size_t WORDS = sizeof *verdict / sizeof (Total);
  auto *shared = (Shared *) cuv_counters (runner, sizeof (Shared));
  Total *result = shared && verdict ? cuv_expect_cuda (runner, WORDS) : nullptr;
  if (!shared || (verdict && !result))
    return false;

  for (int i = 0; i < count; i++) {
    const dim3 blocks (cuv_div_up (passes[i].across * passes[i].down, CELLS), passes[i].guesses);

    if (!launch_chained (runner, refine_kernel, blocks, THREADS, 0, passes[i], guesses, shared,
            i == count - 1 ? result : nullptr))
      return false;
  }
  if (!verdict)
    return true;
  if (!cuv_await_cuda (runner, WORDS))
    return false;
  memcpy (verdict, result, sizeof *verdict);
  return true;
}
