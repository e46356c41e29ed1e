/* A network's input: boxes of a frame, converted to RGB or gray, resized, and normalised.
 *
 * The conversion is cuv_convert's, with repeated chroma, and comes first. A value v then becomes
 * (v / full scale - mean) / std, with each step rounded to float as PyTorch does it. */
#pragma once

#include "resize/resize.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_ORDER_RGB,
  CUV_ORDER_BGR,
  CUV_ORDER_GRAY,
} CuvOrder;

typedef enum {
  CUV_LAYOUT_NCHW,
  CUV_LAYOUT_NHWC,
} CuvLayout;

/* Each is its size in bytes. */
typedef enum {
  CUV_TYPE_UINT8 = 1, /* v itself. */
  CUV_TYPE_FLOAT16 = 2,
  CUV_TYPE_FLOAT32 = 4,
} CuvType;

typedef struct {
  CuvResizeMethod method;
  int size[2];
  CuvOrder order;
  CuvLayout layout;
  CuvType type;
  float mean[3], std[3]; /* In the order of the tensor's channels. */
  double fill[3]; /* R, G and B, from 0 to 255. */
  CuvColor color; /* Of the frame. */
  bool interlaced;
} CuvTensor;

typedef struct {
  CuvCache values;
  CuvResizeState resize;
} CuvTensorState;

CUV_INLINE int
cuv_tensor_channels (const CuvTensor *params)
{
  return params->order == CUV_ORDER_GRAY ? 1 : 3;
}

CUV_INLINE size_t
cuv_tensor_entry_size (const CuvTensor *params)
{
  return (size_t) params->size[0] * params->size[1] * cuv_tensor_channels (params) * params->type;
}

/* `src` has one plane per component. Writes one entry for each placement, without padding. */
bool cuv_tensor (CuvRunner *runner, CuvTensorState *state, const CuvTensor *params,
    const CuvImage *src, const CuvPlacement *placements, int count, void *tensor);

CUV_END_DECLS
