/* The connected parts of a thresholded plane, with their statistics. The plane has one channel.
 * The parts are those of OpenCV's connectedComponentsWithStats, and both versions agree exactly. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_BLOBS_MAX_COUNT (1 << 20)
#define CUV_BLOBS_OTSU (-1)

typedef enum {
  CUV_POLARITY_BRIGHT, /* Above the threshold. */
  CUV_POLARITY_DARK, /* Up to it. */
} CuvPolarity;

typedef struct {
  int threshold; /* A code value, or CUV_BLOBS_OTSU, which reads the plane once more. */
  CuvPolarity polarity;
  int connectivity; /* 4 or 8. */
  int min_area, max_area; /* In pixels, both included. A max_area of 0 is no limit. */
  int max_blobs; /* 1 to CUV_BLOBS_MAX_COUNT. */
} CuvBlobs;

typedef struct {
  int left, top, right, bottom; /* All included. */
  int area, max;
  uint64_t order; /* Falls along the list. Its value differs between the versions. */
  uint64_t sum_x, sum_y, sum;
} CuvBlob;

typedef struct {
  int threshold;
  int total; /* Of the blobs within the limits of area. */
  int count;
  /* The largest of those first, and then by their first pixels in raster order. They are in host
   * memory, until the next call with the same state. */
  const CuvBlob *blobs;
} CuvBlobList;

typedef struct {
  CuvBuffer bits; /* The pixels of all `total` blobs, in rows of cuv_blob_words words. */
  CuvBuffer list;
} CuvBlobsState;

/* *found is complete on return. So is all work that was queued before, so one wait can serve both.
 */
bool cuv_blobs_c (CuvRunner *runner, CuvBlobsState *state, const CuvBlobs *params,
    const CuvPlane *src, CuvBlobList *found);
bool cuv_blobs_cuda (CuvRunner *runner, CuvBlobsState *state, const CuvBlobs *params,
    const CuvPlane *src, CuvBlobList *found);

/* Sets the first channel of dst, which has the size of the last call's plane, to full scale in all
 * `total` blobs, and to 0 elsewhere. */
bool cuv_blobs_mask_c (CuvRunner *runner, CuvBlobsState *state, const CuvPlane *dst);
bool cuv_blobs_mask_cuda (CuvRunner *runner, CuvBlobsState *state, const CuvPlane *dst);

/* The rest is for both versions. */

CUV_INLINE int
cuv_blob_words (int width)
{
  return cuv_div_up (width, 32);
}

static inline uint32_t *
cuv_blob_bits (CuvRunner *runner, CuvBlobsState *state, const CuvPlane *plane)
{
  return (uint32_t *) cuv_reserve (
      runner, &state->bits, sizeof (uint32_t) * cuv_blob_words (plane->width) * plane->height);
}

CUV_INLINE bool
cuv_blob_bit (const uint32_t *bits, int width, int x, int y)
{
  return bits[y * cuv_blob_words (width) + x / 32] >> x % 32 & 1;
}

CUV_INLINE bool
cuv_blob_fits (const CuvBlobs *params, int area)
{
  return area >= params->min_area && (params->max_area == 0 || area <= params->max_area);
}

/* A blob before any of its pixels is added. */
CUV_INLINE CuvBlob
cuv_empty_blob (int area, uint64_t order)
{
  const CuvBlob blob = { CUV_MAX_SIDE, CUV_MAX_SIDE, 0, 0, area, 0, order, 0, 0, 0 };

  return blob;
}

void cuv_sort_blobs (CuvBlob *blobs, int count);

CUV_END_DECLS
