#include <stdlib.h>

#include "median/median.h"
#include "peer.h"

/* The version of an NPP function for the source's samples. */
#define CALL_8U(name, ...)                                                             \
  (src->plane[0].channels == 1          ? NPP (runner, name##_8u_C1R_Ctx, __VA_ARGS__) \
          : src->plane[0].channels == 3 ? NPP (runner, name##_8u_C3R_Ctx, __VA_ARGS__) \
                                        : NPP (runner, name##_8u_C4R_Ctx, __VA_ARGS__))
#define CALL(name, ...)                                                     \
  (src->plane[0].bytes == 2 ? NPP (runner, name##_16u_C1R_Ctx, __VA_ARGS__) \
                            : CALL_8U (name, __VA_ARGS__))

#define SOURCE (void *) DATA_AND_PITCH (src->plane[0])
#define DESTINATION (void *) DATA_AND_PITCH (dst->plane[0])
#define FRAMES SOURCE, size_of (src), ORIGIN, DESTINATION, size_of (src)
#define REPLICATED NPP_BORDER_REPLICATE, context
#define SIZE (*(const int *) params)
#define WINDOW ((NppiSize){ SIZE, SIZE })
#define CENTRED WINDOW, ((NppiPoint){ SIZE / 2, SIZE / 2 })

/* NPP's median has no border, so it filters only the pixels whose window is inside the frame. */
PEER (median)
{
  const NppiSize inside = { size_of (src).width - SIZE + 1, size_of (src).height - SIZE + 1 };
  Npp32u size = 0;

  if (!peer_prepare (runner, 0) ||
      !CALL (nppiFilterMedianGetBufferSize, inside, WINDOW, &size, context))
    return false;
  Npp8u *buffer = cuv_scratch (runner, (size_t) size + 1);
  return buffer &&
      CALL (nppiFilterMedian, SOURCE, DESTINATION, inside, WINDOW, ORIGIN, buffer, context);
}

PEER (erode_square)
{
  return peer_prepare (runner, 0) &&
      (SIZE == 3 ? CALL (nppiErode3x3Border, FRAMES, REPLICATED)
                 : CALL (nppiFilterMinBorder, FRAMES, CENTRED, REPLICATED));
}

static bool
erode (
    CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst, CuvShape shape)
{
  static CuvCache cache;
  const CuvKey key[] = { { &SIZE, sizeof SIZE }, { &shape, sizeof shape } };
  Npp8u *device =
      peer_prepare (runner, 0) ? CUV_CACHE_OPEN (runner, &cache, SIZE * SIZE, key) : NULL;

  if (device && !cache.valid) {
    const CuvWindow window = cuv_median_window (&(CuvMedian){ .size = SIZE, .shape = shape });
    Npp8u mask[CUV_MEDIAN_MAX_SIZE * CUV_MEDIAN_MAX_SIZE];

    for (int i = 0; i < SIZE * SIZE; i++)
      mask[i] = abs (i % SIZE - window.radius) <= window.reach[abs (i / SIZE - window.radius)];
    cache.valid = cuv_upload (runner, device, mask, SIZE * SIZE, NULL);
  }
  return device && cache.valid && CALL (nppiErodeBorder, FRAMES, device, CENTRED, REPLICATED);
}

PEER (erode_cross)
{
  return erode (runner, params, src, dst, CUV_SHAPE_CROSS);
}

PEER (erode_disc)
{
  return erode (runner, params, src, dst, CUV_SHAPE_DISC);
}

PEER (convolve)
{
  const Npp32f *weights = peer_prepare (runner, SIZE * SIZE);

  return weights && CALL (nppiFilterBorder32f, FRAMES, weights, CENTRED, REPLICATED);
}

PEER (row)
{
  const Npp32f *weights = peer_prepare (runner, SIZE);

  return weights && CALL (nppiFilterRowBorder32f, FRAMES, weights, SIZE, SIZE / 2, REPLICATED);
}

PEER (column)
{
  const Npp32f *weights = peer_prepare (runner, SIZE);

  return weights && CALL (nppiFilterColumnBorder32f, FRAMES, weights, SIZE, SIZE / 2, REPLICATED);
}

/* A row and then a column. The frame between them is rounded, and may stay in the cache. */
static bool
in_two_passes (Peer *across, Peer *down, CuvRunner *runner, const void *params, const CuvImage *src,
    const CuvImage *dst)
{
  CuvImage between = *src;

  between.plane[0].data = cuv_scratch (runner, src->plane[0].pitch * src->plane[0].height);
  return between.plane[0].data && across (runner, params, src, &between) &&
      down (runner, params, &between, dst);
}

PEER (row_and_column)
{
  return in_two_passes (row, column, runner, params, src, dst);
}

#define ROW ((NppiSize){ SIZE, 1 }), ((NppiPoint){ SIZE / 2, 0 })
#define COLUMN ((NppiSize){ 1, SIZE }), ((NppiPoint){ 0, SIZE / 2 })
#define SQUARE_IN_TWO_PASSES(name, function)                                     \
  PEER (name##_across)                                                           \
  {                                                                              \
    return peer_prepare (runner, 0) && CALL (function, FRAMES, ROW, REPLICATED); \
  }                                                                              \
  PEER (name##_down)                                                             \
  {                                                                              \
    return CALL (function, FRAMES, COLUMN, REPLICATED);                          \
  }                                                                              \
  PEER (name##_in_two)                                                           \
  {                                                                              \
    return in_two_passes (name##_across, name##_down, runner, params, src, dst); \
  }
SQUARE_IN_TWO_PASSES (erode, nppiFilterMinBorder)
SQUARE_IN_TWO_PASSES (box, nppiFilterBoxBorder)

/* Of NPP's fixed Gaussians, only the smallest has OpenCV's weights. */
PEER (gaussian)
{
  const Npp32f *weights = peer_prepare (runner, SIZE);

  return weights &&
      (SIZE == 3 ? CALL (nppiFilterGaussBorder, FRAMES, NPP_MASK_SIZE_3_X_3, REPLICATED)
                 : CALL (nppiFilterGaussAdvancedBorder, FRAMES, SIZE, weights, REPLICATED));
}

PEER (box)
{
  return peer_prepare (runner, 0) && CALL (nppiFilterBoxBorder, FRAMES, CENTRED, REPLICATED);
}

/* NPP's form for large windows. */
PEER (large_box)
{
  int size = 0;

  if (!peer_prepare (runner, 0) ||
      !NPP (runner, nppiFilterBoxBorderAdvancedGetDeviceBufferSize, size_of (src),
          src->plane[0].channels, &size))
    return false;
  Npp8u *buffer = cuv_scratch (runner, (size_t) size + 1);
  return buffer &&
      CALL (nppiFilterBoxBorderAdvanced, FRAMES, CENTRED, NPP_BORDER_REPLICATE, buffer, context);
}

PEER (sobel)
{
  return peer_prepare (runner, 0) && CALL_8U (nppiFilterSobelVertBorder, FRAMES, REPLICATED);
}

/* NPP's window is a square, and its only border repeats the edge. */
PEER (bilateral)
{
  return peer_prepare (runner, 0) &&
      NPP (runner, nppiFilterBilateralGaussBorder_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
          size_of (src), ORIGIN, DATA_AND_PITCH (dst->plane[0]), size_of (src),
          *(const int *) params / 2, 1, 25 * 25, 3 * 3, NPP_BORDER_REPLICATE, context);
}
