#include "align/refine.h"

static void
add_cell (const CuvPass *pass, const CuvGuess *guess, float noise, int index, long long *totals)
{
  const CuvCell cell = cuv_place_cell (pass, guess, index);
  float sums[CUV_CELL_SIDE][CUV_CELL_SUMS], terms[CUV_TERMS];

  for (int column = 0; column < CUV_CELL_SIDE; column++)
    cuv_sum_column (pass, &cell, column, sums[column]);
  /* In pairs, as the GPU's threads add them. */
  for (int step = 1; step < CUV_CELL_SIDE; step *= 2)
    for (int column = 0; column < CUV_CELL_SIDE; column += 2 * step)
      for (int i = 0; i < CUV_CELL_SUMS; i++)
        sums[column][i] += sums[column + step][i];
  cuv_cell_terms (pass, guess, noise, &cell, sums[0], terms);
  for (int i = 0; i < CUV_TERMS; i++)
    totals[i] += cuv_fixed_term (terms[i]);
}

static void
improve (const CuvPass *pass, CuvGuess *guess, float noise)
{
  long long fixed[CUV_TERMS] = { 0 };
  float totals[CUV_TERMS];

  for (int cell = 0; cell < pass->across * pass->down; cell++)
    add_cell (pass, guess, noise, cell, fixed);
  for (int i = 0; i < CUV_TERMS; i++)
    totals[i] = cuv_float_total (fixed[i]);
  cuv_update_guess (pass, totals, guess);
}

/* Returns how many are left. */
static int
sort_guesses (const CuvPass *pass, CuvGuesses *all)
{
  for (int i = 0; i < all->count; i++)
    all->guess[i].misfit = cuv_misfit (all, i);

  const CuvGuesses before = *all;
  unsigned left = 0;

  for (int i = 0; i < before.count; i++)
    left |= (unsigned) !cuv_is_beaten (pass, &before, i) << i;
  for (int i = 0; i < before.count; i++)
    if (left >> i & 1)
      all->guess[cuv_rank_guess (&before, left, i)] = before.guess[i];
  return __builtin_popcount (left);
}

bool
cuv_refine_c (
    CuvRunner *runner, const CuvPass *passes, int count, CuvGuesses *guesses, CuvVerdict *verdict)
{
  for (const CuvPass *pass = passes; pass < passes + count; pass++) {
    for (int i = 0; i < guesses->count; i++)
      improve (pass, &guesses->guess[i], guesses->noise);
    cuv_end_pass (
        pass, guesses, pass->keep < pass->guesses ? sort_guesses (pass, guesses) : guesses->count);
  }
  if (verdict)
    *verdict = cuv_verdict_of (guesses);
  return true;
}
