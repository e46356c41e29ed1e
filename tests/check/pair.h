/* Two test pictures of one format, each with its own layout, for the operations that compare. */
#pragma once

#include "check.h"

typedef struct {
  Picture a, b;
  Fill fill; /* Of a. */
} Pair;

/* For NPP the layout is a decoder's. */
void pair_init (Pair *pair, Check *check, const Format *format);
void pair_clear (Pair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

/* b is unrelated to a, or a copy of it with few or many small changes. */
void pair_fill (Pair *pair, Check *check);

/* Fails the case unless `got`, from `source`, is within `tolerance` of C's or both are NaN. The
 * first few failures of each field are printed, so that one cannot hide another. */
void pair_expect (const Pair *pair, Check *check, const char *field, const char *source,
    double want, double got, double tolerance);
