/* False colour: a curve without frames takes each sample of a plane to 0..255, which picks a
 * colour. The output has 8 bits, and is RGB or 4:2:0 YUV. There a chroma sample is the rounded mean
 * of its four pixels, with the last row and column repeated at an odd size. */
#pragma once

#include "core/cache.h"
#include "levels/curve.h"

CUV_BEGIN_DECLS

/* A colour holds the output's channels in the order of memory, from the low byte up. */
typedef struct {
  uint32_t colors[256];
} CuvPalette;

typedef struct {
  CuvCurve curve;
  CuvPalette palette;
  bool yuv;
  int x, y; /* Where the source lies in the output, which may be larger. */
  uint32_t outside; /* The colour of the rest. */
} CuvColormap;

typedef struct {
  CuvCache tables, palette;
} CuvColormapState;

bool cuv_colormap_c (CuvRunner *runner, CuvColormapState *state, const CuvColormap *params,
    const CuvPlane *src, const CuvImage *dst);
bool cuv_colormap_cuda (CuvRunner *runner, CuvColormapState *state, const CuvColormap *params,
    const CuvPlane *src, const CuvImage *dst);

/* U in the low half and V in the high half, so that four colours add up without a carry. */
CUV_INLINE uint32_t
cuv_spread_chroma (uint32_t color)
{
  return (color >> 8 & 0xff) | (color & 0xff0000);
}

/* From such a sum to U in the low byte, and V in the next. */
CUV_INLINE uint32_t
cuv_mean_chroma (uint32_t sum)
{
  const uint32_t means = (sum + 0x20002) >> 2;

  return (means & 0xff) | (means >> 8 & 0xff00);
}

CUV_END_DECLS
