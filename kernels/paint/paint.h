/* Copies a picture and paints layers over it, in their order. Alpha is left alone.
 *
 * A layer gives each of its pixels a new value from the old one. A sample of halved chroma becomes
 * the rounded mean of what its pixels get, so a thin line has its true share of colour. The
 * arithmetic is integer, and both versions agree exactly. */
#pragma once

#include "convert/convert.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_LAYER_OUTLINE, /* The colour, within `line` pixels of the edges. */
  CUV_LAYER_MASK, /* The colour, through a sprite with one byte of opacity for each pixel. */
  CUV_LAYER_PICTURE, /* A sprite of 32-bit ARGB words, premultiplied. */
} CuvLayerKind;

typedef struct {
  int16_t x, y, width, height; /* Inside the image, and not empty. */
  uint16_t color[3]; /* Code values. */
  uint16_t kind;
  uint32_t offset; /* Of the first pixel in the sprites, in bytes. A picture's is aligned. */
  uint16_t pitch; /* In pixels. */
  uint16_t line;
} CuvLayer;

CUV_INLINE CuvLayer
cuv_layer (CuvLayerKind kind, CuvRect place)
{
  const CuvLayer layer = { (int16_t) place.x, (int16_t) place.y, (int16_t) place.width,
    (int16_t) place.height, { 0, 0, 0 }, (uint16_t) kind, 0, 0, 0 };

  return layer;
}

/* What the image's samples mean. */
typedef struct {
  CuvConvert from_rgb; /* From 8 bits. */
  bool halved[2]; /* Whether chroma is, across and down. */
  bool bgr; /* Packed pixels start with blue. */
} CuvCanvas;

/* The layers and the sprites are in pageable host memory, which is free again on return. */
typedef struct {
  CuvCanvas canvas;
  const CuvLayer *layers;
  int n_layers;
  const uint8_t *sprites;
  size_t size;
  size_t unchanged; /* So many bytes of the sprites are as in the last call, and cost no upload. */
} CuvPaint;

typedef struct {
  CuvBuffer layers, sprites;
} CuvPaintState;

bool cuv_paint_c (CuvRunner *runner, CuvPaintState *state, const CuvPaint *params,
    const CuvImage *src, const CuvImage *dst);
bool cuv_paint_cuda (CuvRunner *runner, CuvPaintState *state, const CuvPaint *params,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
