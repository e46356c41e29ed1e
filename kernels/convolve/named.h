/* The weights of the filters that have names. docs/cudaconvolve.md lists them. */
#pragma once

#include "convolve/weights.h"

typedef enum {
  CUV_FILTER_GAUSSIAN,
  CUV_FILTER_BOX,
  CUV_FILTER_SHARPEN,
  CUV_FILTER_UNSHARP,
  CUV_FILTER_HIGHPASS,
  CUV_FILTER_EMBOSS,
  CUV_FILTER_LAPLACIAN, /* From here on they find edges. */
  CUV_FILTER_SOBEL_X,
  CUV_FILTER_SOBEL_Y,
  CUV_FILTER_SOBEL,
  CUV_FILTER_SHIFT_DIFFERENCE,
  CUV_FILTER_MATCHED_EDGE,
  CUV_FILTER_COMPASS,
} CuvFilter;

typedef struct {
  CuvFilter filter;
  int size; /* Odd. 0 follows from sigma, or is 3. */
  double sigma; /* 0 follows from the size. */
  double amount;
  int direction; /* Eighths of a turn, clockwise from north, which is up. */
} CuvNamedFilter;

/* The longer side of the kernel. As in OpenCV, deep samples get more of a Gaussian's tails. */
int cuv_named_filter_side (const CuvNamedFilter *named, int depth);

/* As cuv_convolve_set_weights, for a side within the limit. `room` holds its square. */
void cuv_convolve_set_named (
    CuvConvolve *params, const CuvNamedFilter *named, int depth, double *room);
