/* For both versions: which samples a layer touches, and what it makes of them. */
#pragma once

#include "paint/paint.h"

#define CUV_BANDS 4

typedef struct {
  int left, top, right, bottom;
} CuvEdges;

/* How a plane's samples lie on the image. */
typedef struct {
  int across, down; /* 1 if halved. */
  int last_x, last_y; /* Of the image's pixels. */
} CuvSampling;

CUV_INLINE CuvSampling
cuv_sampling (const CuvCanvas *canvas, const CuvImage *image, int plane)
{
  const CuvSampling sampling = { plane > 0 && canvas->halved[0], plane > 0 && canvas->halved[1],
    image->plane[0].width - 1, image->plane[0].height - 1 };

  return sampling;
}

/* Of a channel that is not alpha. */
CUV_INLINE int
cuv_component (const CuvCanvas *canvas, int plane, int channel)
{
  return canvas->bgr ? 2 - channel : plane + channel;
}

/* A layer's samples are four bands that do not overlap: above, below, left and right of an
 * outline's hole. Without a hole, all but the first are empty. */
CUV_INLINE CuvEdges
cuv_band (const CuvLayer *layer, CuvSampling sampling, int band)
{
  const int across = sampling.across, down = sampling.down, line = layer->line;
  const int right = layer->x + layer->width, bottom = layer->y + layer->height;
  const CuvEdges hole = { (layer->x + line + across) >> across, (layer->y + line + down) >> down,
    (right - line) >> across, (bottom - line) >> down };
  CuvEdges edges = { layer->x >> across, layer->y >> down, (right + across) >> across,
    (bottom + down) >> down };

  if (layer->kind != CUV_LAYER_OUTLINE || hole.left >= hole.right || hole.top >= hole.bottom) {
    edges.bottom = band == 0 ? edges.bottom : edges.top;
    return edges;
  }
  edges.top = band == 0 ? edges.top : band == 1 ? hole.bottom : hole.top;
  edges.bottom = band == 0 ? hole.top : band == 1 ? edges.bottom : hole.bottom;
  edges.right = band == 2 ? hole.left : edges.right;
  edges.left = band == 3 ? hole.right : edges.left;
  return edges;
}

CUV_INLINE int
cuv_blend (int under, int over, unsigned opacity)
{
  return (int) ((under * (255 - opacity) + over * opacity + 127) / 255);
}

/* One component of one layer. */
typedef struct {
  const CuvLayer *layer;
  const uint8_t *sprites;
  const CuvConvert *from_rgb;
  int component, color;
} CuvBrush;

/* For a pixel of the layer, counted from its corner. */
CUV_INLINE int
cuv_paint_pixel (const CuvBrush *brush, int x, int y, int old)
{
  const CuvLayer *layer = brush->layer;
  const int line = layer->line, at = y * layer->pitch + x;

  if (layer->kind == CUV_LAYER_OUTLINE)
    return x < line || y < line || x >= layer->width - line || y >= layer->height - line
        ? brush->color
        : old;
  if (layer->kind == CUV_LAYER_MASK)
    return cuv_blend (old, brush->color, brush->sprites[layer->offset + at]);

  /* Premultiplied colour is light that adds to a black of the same opacity. */
  const uint32_t argb = ((const uint32_t *) (brush->sprites + layer->offset))[at];
  const int black = cuv_convert_mix (brush->from_rgb, brush->component, 0, 0, 0);
  return cuv_blend (old, black, argb >> 24) - black +
      cuv_convert_mix (brush->from_rgb, brush->component, (int) (argb >> 16 & 255) * 16,
          (int) (argb >> 8 & 255) * 16, (int) (argb & 255) * 16);
}

/* For a sample in one of the layer's bands. */
CUV_INLINE int
cuv_paint_sample (const CuvBrush *brush, CuvSampling sampling, int x, int y, int old)
{
  const CuvLayer *layer = brush->layer;
  int sum = 2;

  if (!sampling.across && !sampling.down)
    return cuv_paint_pixel (brush, x - layer->x, y - layer->y, old);

  for (int i = 0; i < 4; i++) {
    const int column =
        cuv_clamp ((x << sampling.across) + (i & sampling.across), 0, sampling.last_x) - layer->x;
    const int row =
        cuv_clamp ((y << sampling.down) + (i >> 1 & sampling.down), 0, sampling.last_y) - layer->y;

    sum += column >= 0 && column < layer->width && row >= 0 && row < layer->height
        ? cuv_paint_pixel (brush, column, row, old)
        : old;
  }
  return sum >> 2;
}
