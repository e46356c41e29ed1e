/* Two-dimensional Fourier transforms in float32, by cuFFT and by KISS FFT. Neither direction is
 * scaled, so there and back multiplies by width * height.
 *
 * Arrays have tight rows and follow each other in a batch. The spectrum of a real array has
 * width / 2 + 1 columns. Nothing here takes scratch memory. */
#pragma once

#include <stdalign.h>

#include "core/runner.h"

CUV_BEGIN_DECLS

/* Aligned as cuFFT needs it, which also lets a kernel move one in a single instruction. */
typedef struct {
  alignas (8) float re;
  float im;
} CuvComplex;

typedef enum {
  CUV_FFT_FORWARD, /* Complex to complex, with exp (-i ...). These two may work in place. */
  CUV_FFT_INVERSE,
  CUV_FFT_FROM_REAL,
  CUV_FFT_TO_REAL, /* Overwrites its input as well. */
} CuvFftKind;

typedef struct {
  CuvFftKind kind;
  int width, height; /* From cuv_fft_size. */
  int batch;
} CuvFft;

/* The first even size from n up that both libraries transform quickly. */
int cuv_fft_size (int n);

/* The runner keeps the plans of this many different transforms. */
#define CUV_FFT_PLANS 6

bool cuv_fft_c (CuvRunner *runner, const CuvFft *params, void *in, void *out);
bool cuv_fft_cuda (CuvRunner *runner, const CuvFft *params, void *in, void *out);

/* Multiplies each of `batch` spectra by scale, and by the conjugate of another. The length is even,
 * and both pointers are aligned to two points. */
bool cuv_correlate_c (CuvRunner *runner, CuvComplex *spectra, int batch, const CuvComplex *other,
    int length, float scale);
bool cuv_correlate_cuda (CuvRunner *runner, CuvComplex *spectra, int batch, const CuvComplex *other,
    int length, float scale);

CUV_INLINE CuvComplex
cuv_times (CuvComplex a, CuvComplex b)
{
  const CuvComplex product = { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
  return product;
}

/* a times the conjugate of b, which in spectra is correlation. */
CUV_INLINE CuvComplex
cuv_times_conjugate (CuvComplex a, CuvComplex b)
{
  b.im = -b.im;
  return cuv_times (a, b);
}

CUV_INLINE CuvComplex
cuv_correlate_point (CuvComplex a, CuvComplex b, float scale)
{
  a.re *= scale;
  a.im *= scale;
  return cuv_times_conjugate (a, b);
}

CUV_END_DECLS
