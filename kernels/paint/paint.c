#include "copy/copy.h"
#include "paint/layer.h"

static void
paint_channel (const CuvBrush *brush, CuvSampling sampling, CuvPlane channel)
{
  for (int band = 0; band < CUV_BANDS; band++) {
    const CuvEdges edges = cuv_band (brush->layer, sampling, band);

    for (int y = edges.top; y < edges.bottom; y++) {
      uint8_t *row = cuv_row (&channel, y);

      for (int x = edges.left; x < edges.right; x++)
        cuv_store (&channel, row, x,
            cuv_paint_sample (brush, sampling, x, y, cuv_load (&channel, row, x)));
    }
  }
}

bool
cuv_paint_c (CuvRunner *runner, CuvPaintState *state, const CuvPaint *params, const CuvImage *src,
    const CuvImage *dst)
{
  const CuvCanvas *canvas = &params->canvas;

  if (!cuv_copy_c (runner, src, dst))
    return false;
  for (int i = 0; i < params->n_layers; i++)
    for (int plane = 0; plane < dst->n_planes; plane++)
      for (int channel = 0; channel < cuv_color_channels (&dst->plane[plane]); channel++) {
        const CuvLayer *layer = &params->layers[i];
        const int c = cuv_component (canvas, plane, channel);

        paint_channel (&(CuvBrush){ layer, params->sprites, &canvas->from_rgb, c, layer->color[c] },
            cuv_sampling (canvas, dst, plane), cuv_channel (dst->plane[plane], channel));
      }
  return true;
}
