/* Convolution by overlap-save. Every channel is cut into overlapping blocks of one size, which
 * bounds the memory and lets them share the kernel's spectrum. The kernel is real, so two blocks
 * travel together as the parts of one complex array. */
#pragma once

#include <math.h>

#include "convolve/weights.h"
#include "fft/fft.h"

CUV_BEGIN_DECLS

/* On either kind of runner. `spectrum` keeps the kernel's. */
bool cuv_convolve_fourier (CuvRunner *runner, CuvCache *spectrum, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst);

/* The rest is what the two versions share. */

typedef struct {
  CuvImage src, dst; /* The planes to filter. */
  int width, height; /* Of a block: powers of two, from 16. */
  int step_x, step_y; /* The part of a block that yields output. */
  int anchor_x, anchor_y;
  CuvBorder border;
  float bias;
  bool absolute;

  /* The batch at hand. */
  CuvComplex *arrays;
  int n_arrays, first_block;
} CuvBlocks;

typedef struct {
  CuvPlane src, dst; /* Of its channel. After the last block, they have a width of 0. */
  int x, y; /* Of its first output. */
} CuvBlockPlace;

CUV_INLINE int
cuv_plane_blocks (const CuvBlocks *blocks, const CuvPlane *plane)
{
  return cuv_color_channels (plane) * cuv_div_up (plane->width, blocks->step_x) *
      cuv_div_up (plane->height, blocks->step_y);
}

CUV_INLINE CuvBlockPlace
cuv_place_block (const CuvBlocks *blocks, int index)
{
  CuvBlockPlace place = { blocks->src.plane[0], blocks->dst.plane[0], 0, 0 };

  for (int i = 0; i < blocks->src.n_planes; i++) {
    const CuvPlane *plane = &blocks->src.plane[i];
    const int colors = cuv_color_channels (plane);
    const int across = cuv_div_up (plane->width, blocks->step_x);
    const int count = cuv_plane_blocks (blocks, plane);

    if (index < count) {
      place.src = cuv_channel (*plane, index % colors);
      place.dst = cuv_channel (blocks->dst.plane[i], index % colors);
      place.x = index / colors % across * blocks->step_x;
      place.y = index / colors / across * blocks->step_y;
      return place;
    }
    index -= count;
  }
  place.src.width = place.dst.width = 0;
  return place;
}

/* A block's input at x, y. What no output needs is 0. */
CUV_INLINE float
cuv_block_load (const CuvBlocks *blocks, const CuvBlockPlace *place, int x, int y)
{
  const CuvPlane *src = &place->src;

  if (!src->width || place->x + x >= src->width + blocks->width - blocks->step_x ||
      place->y + y >= src->height + blocks->height - blocks->step_y)
    return 0;
  x = cuv_border_index (place->x + x - blocks->anchor_x, src->width, blocks->border);
  y = cuv_border_index (place->y + y - blocks->anchor_y, src->height, blocks->border);
  return x < 0 || y < 0 ? 0 : (float) cuv_load (src, cuv_row (src, y), x);
}

/* Writes a block's sum at x, y, which are less than the steps, if that is inside the plane. */
CUV_INLINE void
cuv_block_store (const CuvBlocks *blocks, const CuvBlockPlace *place, int x, int y, float sum)
{
  const float value = (blocks->absolute ? fabsf (sum) : sum) + blocks->bias;

  if (place->x + x < place->dst.width && place->y + y < place->dst.height)
    cuv_store (&place->dst, cuv_row (&place->dst, place->y + y), place->x + x,
        (int) lrintf (value < 0 ? 0
                : value > 65535 ? 65535
                                : value));
}

/* The steps around the two transforms of a batch. */
bool cuv_gather_blocks_cuda (CuvRunner *runner, const CuvBlocks *blocks);
bool cuv_scatter_blocks_cuda (CuvRunner *runner, const CuvBlocks *blocks);

CUV_END_DECLS
