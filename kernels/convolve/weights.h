/* The parameters of a convolution, and what can be told from its weights. */
#pragma once

#include "core/cache.h"

CUV_BEGIN_DECLS

#define CUV_CONVOLVE_MAX_SIZE 255
/* The largest cuv_convolve_gain. Up to here float32 holds every sum of 8-bit samples exactly. */
#define CUV_CONVOLVE_MAX_GAIN 65536
#define CUV_CONVOLVE_ERROR 1e-5

typedef enum {
  CUV_METHOD_AUTO,
  CUV_METHOD_DIRECT, /* Costs width * height per sample. */
  CUV_METHOD_SEPARABLE, /* Costs width + height. Only if cuv_convolve_is_separable. */
  CUV_METHOD_FFT, /* Costs about the same for any kernel. */
} CuvMethod;

typedef struct {
  int width, height; /* 1 to CUV_CONVOLVE_MAX_SIZE. */
  int anchor_x, anchor_y; /* Inside the kernel. */
  /* The rows of the kernel, in host memory and not owned. NULL if the factors say it all. */
  const double *weights;
  /* The kernel as across[i] * down[j], plus `middle` at its centre. `residue` is the sum of that
   * form's distances from the weights. */
  double across[CUV_CONVOLVE_MAX_SIZE], down[CUV_CONVOLVE_MAX_SIZE], middle, residue;
  /* The sum is the length of a vector: this kernel's and its transpose's. Only for 3x3 weights with
   * a central anchor, and always direct. */
  bool gradient;

  double divisor, bias;
  bool absolute; /* Take the magnitude before adding the bias. */
  CuvBorder border;
  CuvChroma chroma;
  CuvMethod method;
} CuvConvolve;

/* Sets the size, a central anchor, the weights, their factors and the divisor, which is not 0.
 * Without weights, the caller fills in the factors. */
void cuv_convolve_set_weights (
    CuvConvolve *params, int width, int height, const double *weights, double divisor);

static inline double
cuv_convolve_weight (const CuvConvolve *params, int i, int j)
{
  if (params->weights)
    return params->weights[j * params->width + i];
  return params->across[i] * params->down[j] +
      (i == params->width / 2 && j == params->height / 2 ? params->middle : 0);
}

/* The sum of the weights' magnitudes over the divisor's. */
double cuv_convolve_gain (const CuvConvolve *params);

/* Whether the factors move no result by more than a tenth of a level. */
bool cuv_convolve_is_separable (const CuvConvolve *params, int depth);

/* Opens a cache whose content follows from the weights, the divisor and `layout` alone. */
void *cuv_convolve_open_cache (
    CuvRunner *runner, CuvCache *cache, size_t size, const CuvConvolve *params, CuvKey layout);

CUV_END_DECLS
