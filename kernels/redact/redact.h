/* Redaction: a copy of the image in which boxes are hidden.
 *
 * A box is cut into square blocks from its top left corner. The last in each row and column also
 * takes the remainder, so that no sliver shows its detail. Pixelation gives each block its rounded
 * mean. The blur is a quadratic B-spline of those means, and so tells no more than they do.
 *
 * A chroma sample is hidden if any of its pixels is, and belongs to the block of the first. Where
 * boxes overlap, the one with the largest blocks shows, whatever their order. Alpha is copied. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_REDACT_PIXELATE,
  CUV_REDACT_BLUR,
  CUV_REDACT_FILL,
} CuvRedactMethod;

typedef struct {
  CuvRect rect; /* Inside the image, and not empty. */
  bool masked; /* Only the pixels that the mask marks are hidden. The means are of all. */
} CuvRedactBox;

typedef struct {
  CuvRedactMethod method;
  int size; /* Of a block, from 2. 0 is an eighth of the box's longer side, and at least 8. */
  int fill[3]; /* Code values, in the order of the planes and within one in that of memory. */
  bool halved[2]; /* Whether the planes after the first are, across and down. */
  const CuvRedactBox *boxes; /* In host memory, which is free again on return. */
  int n_boxes;
  const uint8_t *mask; /* In the runner's memory: a byte for each pixel, with no padding. */
} CuvRedact;

typedef struct {
  CuvBuffer covers, list, unpainted;
} CuvRedactState;

bool cuv_redact_c (CuvRunner *runner, CuvRedactState *state, const CuvRedact *params,
    const CuvImage *src, const CuvImage *dst);
bool cuv_redact_cuda (CuvRunner *runner, CuvRedactState *state, const CuvRedact *params,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
