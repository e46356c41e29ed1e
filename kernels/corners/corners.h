/* Corners in a plane of one channel, as OpenCV's goodFeaturesToTrack selects them.
 *
 * The products of 3x3 Sobel gradients are summed over a block, with reflect-101 applied to the
 * plane and again to the products. The sums are integers, so equal neighbourhoods tie exactly and
 * both versions give the same bits. A candidate has a score above quality times the greatest, no
 * neighbour with a higher one, and is not on the outermost ring. From the strongest down, and on a
 * tie from the last in raster order, each is accepted unless an accepted one is too near. */
#pragma once

#include <math.h>
#include <string.h>

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_CORNERS_MAX_BLOCK 31
#define CUV_CORNERS_MAX_COUNT 65536
#define CUV_CORNERS_MAX_DISTANCE (2 * CUV_MAX_SIDE)

typedef enum {
  CUV_CORNERS_HARRIS,
  CUV_CORNERS_MIN_EIGEN,
} CuvCornerMethod;

typedef struct {
  CuvCornerMethod method;
  int block_size; /* An even block reaches further left and up. */
  double k, quality, min_distance;
  int max_corners;
  int subpixel; /* Whether to move them as refine.h says. */
} CuvCorners;

typedef struct {
  float x, y, score;
} CuvCorner;

/* corners is in host memory, has room for max_corners, and is complete on return. */
bool cuv_corners_c (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src,
    CuvCorner *corners, int *count);
bool cuv_corners_cuda (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src,
    CuvCorner *corners, int *count);

/* The rest is for both versions. */

typedef struct {
  CuvCornerMethod method;
  float scale, k;
} CuvScoring;

CUV_INLINE CuvScoring
cuv_corner_scoring (const CuvCorners *params, const CuvPlane *src)
{
  const double unit = 4.0 * params->block_size * cuv_full_scale (src);
  const CuvScoring scoring = { params->method, (float) (1 / (unit * unit)), (float) params->k };
  return scoring;
}

CUV_INLINE float
cuv_corner_score (CuvScoring scoring, float xx, float xy, float yy)
{
  const float a = xx * scoring.scale, b = xy * scoring.scale, c = yy * scoring.scale;

  return scoring.method == CUV_CORNERS_HARRIS
      ? a * c - b * b - scoring.k * (a + c) * (a + c)
      : 0.5f * (a + c) - sqrtf (0.25f * (a - c) * (a - c) + b * b);
}

/* The least squared distance that two corners may have. */
CUV_INLINE int
cuv_corner_spacing (const CuvCorners *params)
{
  return (int) ceil (params->min_distance * params->min_distance);
}

/* Rounded down. */
CUV_INLINE int
cuv_whole_root (unsigned square)
{
  const unsigned root = (unsigned) rintf (sqrtf ((float) square));

  return (int) root - (root * root > square);
}

/* How far to each side a corner excludes others, dy rows away. -1 if it excludes none there. */
CUV_INLINE int
cuv_corner_reach (int spacing, int dy)
{
  return dy * dy < spacing ? cuv_whole_root (spacing - 1 - dy * dy) : -1;
}

/* A candidate, whose score is positive, as one number. Lower ranks are taken first. */
#define CUV_RANK_BITS 60
#define CUV_RANK_END ((uint64_t) 1 << CUV_RANK_BITS)

CUV_INLINE uint64_t
cuv_corner_rank (float score, int x, int y)
{
  uint32_t bits;

  memcpy (&bits, &score, sizeof bits);
  return CUV_RANK_END - 1 - ((uint64_t) bits << 28 | (uint32_t) (y * CUV_MAX_SIDE + x));
}

CUV_INLINE int
cuv_rank_x (uint64_t rank)
{
  return (int) (~rank % CUV_MAX_SIDE);
}

CUV_INLINE int
cuv_rank_y (uint64_t rank)
{
  return (int) (~rank / CUV_MAX_SIDE % CUV_MAX_SIDE);
}

CUV_INLINE CuvCorner
cuv_corner_of (uint64_t rank)
{
  const uint32_t bits = (uint32_t) (~rank >> 28);
  CuvCorner corner = { (float) cuv_rank_x (rank), (float) cuv_rank_y (rank), 0 };

  memcpy (&corner.score, &bits, sizeof bits);
  return corner;
}

CUV_END_DECLS
