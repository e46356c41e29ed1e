/* Convolution as products with banded matrices, for the integer tensor cores.
 *
 * Row m of such a matrix holds one line of weights from place m on, so its product with a line of
 * samples is 16 outputs. Weights are rounded to fixed point, and split into signed bytes: digits.
 * The sums are integers, so the error of a kernel is known before it runs. */
#pragma once

#include "convolve/weights.h"

CUV_BEGIN_DECLS

#define CUV_BAND 16 /* The outputs of a product. Lines are cut into chunks of as many samples. */
#define CUV_DIGITS 3
#define CUV_MOST_BANDS 4 /* In a tile. */
#define CUV_MOST_CHUNKS 9
#define CUV_BAND_TILE_BYTES 256
#define CUV_BAND_RESULT_PITCH \
  (CUV_BAND_TILE_BYTES + 16) /* In shared memory. Rows start 4 banks apart. */

typedef enum {
  CUV_BANDS_DENSE,
  CUV_BANDS_SMALL, /* Half a band's windows fit one chunk, and all matrices fit the registers. */
  CUV_BANDS_SEPARABLE,
} CuvBandsKind;

typedef struct {
  CuvBandsKind kind;
  int pairs; /* Of the matrices: see CuvChunkPair. */
  int chunks; /* That the windows of a band's outputs cover. */
  int reach; /* The pixels that a tile reads besides its own. */
  int bands; /* Of rows, in a tile. */
  int shared_bytes;
  double scale[2]; /* Of the fixed point: across and down, or the first alone. Powers of two. */
} CuvBands;

/* For a line of so many weights. */
CUV_INLINE int
cuv_band_chunks (int taps)
{
  return cuv_div_up (taps - 1, CUV_BAND) + 1;
}

/* False if the kernel would be too inexact, or not fit in shared memory. `plane` is a frame's
 * first, and `step` the bytes of its widest pixels. */
bool cuv_plan_bands (
    const CuvConvolve *params, const CuvPlane *plane, int step, bool separable, CuvBands *plan);

/* What each lane of a warp holds of two chunks of a matrix, in the order of the `mma` instruction.
 *
 * - Dense: the first chunk of each of the kernel's columns, then the second of each, and so on.
 * - Small: two columns for the upper half of a band, and then the same for the lower half.
 * - Separable: the pairs for its column, and then those for its row. */
typedef struct {
  int8_t digit[CUV_DIGITS][32][16];
} CuvChunkPair;

/* The pairs must be zeros before. */
void cuv_make_bands (const CuvConvolve *params, const CuvBands *plan, CuvChunkPair *pairs);

/* In bytes, for pixels of `step` bytes. A separable kernel takes 16 pixels at a time. */
CUV_INLINE int
cuv_band_tile_width (const CuvBands *plan, int step)
{
  return plan->kind == CUV_BANDS_SEPARABLE
      ? CUV_BAND_TILE_BYTES / (CUV_BAND * step) * CUV_BAND * step
      : CUV_BAND_TILE_BYTES;
}

/* The columns of bytes that a tile stages. They start at a whole word. */
CUV_INLINE int
cuv_band_columns (const CuvBands *plan, int step)
{
  return cuv_div_up (3 + cuv_band_tile_width (plan, step) + plan->reach * step, 8) * 8;
}

/* The rows of results that shared memory holds. */
CUV_INLINE int
cuv_band_result_rows (const CuvBands *plan)
{
  return (plan->kind == CUV_BANDS_DENSE ? 1 : plan->bands) * CUV_BAND;
}

CUV_END_DECLS
