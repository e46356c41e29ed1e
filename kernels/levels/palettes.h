/* The colours of the colour maps. */
#pragma once

#include <stdint.h>

typedef enum {
  CUV_COLORS_NONE,
  CUV_COLORS_GRAY,
  CUV_COLORS_INFERNO,
  CUV_COLORS_VIRIDIS,
  CUV_COLORS_TURBO,
} CuvColors;

/* 0xRRGGBB for an index from 0 to 255. NONE gives gray. */
uint32_t cuv_palette_color (CuvColors colors, int index);
