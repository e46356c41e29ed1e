/* Cases for operations that make a picture of a picture. */
#pragma once

#include "check.h"

typedef struct {
  Operation operation;
  const void *params;
  const Format *in, *out;
  /* The rest is optional. For an operation with a stated error, C's results with these two
   * parameters bound CUDA's. Without them, the results are equal. */
  const void *upper, *lower;
  int out_size[2]; /* If it differs from the input's. */
  int more_frames; /* For an operation with a history. */
} OperationCase;

/* Runs both versions on two frames, the second with the state that the first left. */
void check_operation (Check *check, const OperationCase *job, const char *description, ...)
    G_GNUC_PRINTF (3, 4);

/* Cuts the case's frame down to about this many pixels, which the C version finishes quickly. */
void check_limit_area (Check *check, int pixels);
