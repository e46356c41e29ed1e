/* Runs the passes in their order, and returns what is left of the guesses. */
#pragma once

#include "align/step.h"

CUV_BEGIN_DECLS

/* Made of words, for cuv_expect_cuda. */
typedef union {
  struct {
    CuvGuess guess;
    float score;
    int ambiguous;
  } best;
  unsigned long long words[(sizeof (CuvGuess) + 15) / 8];
} CuvVerdict;

/* `passes` and `verdict` are in host memory. If `verdict` is NULL, nothing waits. Takes no
 * scratch memory. */
bool cuv_refine_c (
    CuvRunner *runner, const CuvPass *passes, int count, CuvGuesses *guesses, CuvVerdict *verdict);
bool cuv_refine_cuda (
    CuvRunner *runner, const CuvPass *passes, int count, CuvGuesses *guesses, CuvVerdict *verdict);

CUV_INLINE CuvVerdict
cuv_verdict_of (const CuvGuesses *all)
{
  const CuvVerdict verdict = { { all->guess[0], all->score, all->ambiguous } };
  return verdict;
}

CUV_INLINE float
cuv_float_total (long long total)
{
  return (float) total * (1 / CUV_TERM_ONE);
}

CUV_END_DECLS
