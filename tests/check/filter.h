/* Cases for the filters, which may keep state or have a stated error. */
#pragma once

#include "check.h"

typedef struct {
  Operation operation;
  const Format *format;
  /* For CUDA, and for C. With a `lower`, C's results bound CUDA's; otherwise they are equal. */
  const void *params, *upper, *lower;
  /* Set to false after the first frame, if given. */
  bool *first_frame;
  int frames;
} FilterCase;

void check_filter (Check *check, const FilterCase *filter, const char *description, ...)
    G_GNUC_PRINTF (3, 4);

/* Cuts the case's frame down to about this many pixels, which the C version finishes quickly. */
void check_limit_area (Check *check, int pixels);
