/* Copy: every byte of every row, between planes of any format and pitch. Nothing here takes
 * scratch memory. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

bool cuv_copy_c (CuvRunner *runner, const CuvImage *src, const CuvImage *dst);
bool cuv_copy_cuda (CuvRunner *runner, const CuvImage *src, const CuvImage *dst);

/* Sets those bytes to 0. */
bool cuv_clear_c (CuvRunner *runner, const CuvImage *dst);
bool cuv_clear_cuda (CuvRunner *runner, const CuvImage *dst);

/* Writes what a filter leaves out: the planes after cuv_filtered_planes, and alpha. Call it first,
 * since it may write the other channels as well. */
bool cuv_pass_c (CuvRunner *runner, CuvChroma chroma, const CuvImage *src, const CuvImage *dst);
bool cuv_pass_cuda (CuvRunner *runner, CuvChroma chroma, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
