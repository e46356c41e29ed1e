/* Copy: every byte of every row, between planes of any format and pitch. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

bool cuv_copy_c (CuvRunner *runner, const CuvImage *src, const CuvImage *dst);
bool cuv_copy_cuda (CuvRunner *runner, const CuvImage *src, const CuvImage *dst);

/* Sets those bytes to 0. */
bool cuv_clear_c (CuvRunner *runner, const CuvImage *dst);
bool cuv_clear_cuda (CuvRunner *runner, const CuvImage *dst);

/* For the C versions of 8-bit filters: writes the planes that `chroma` leaves unfiltered, and
 * returns how many planes come before them. */
int cuv_pass_chroma (CuvChroma chroma, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
