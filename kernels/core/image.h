/* How kernels see a picture: as planes of samples, never as a video format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CUV_BEGIN_DECLS extern "C" {
#define CUV_END_DECLS }
#define CUV_INLINE static __host__ __device__ __forceinline__
#else
#define CUV_BEGIN_DECLS
#define CUV_END_DECLS
#define CUV_INLINE static inline
#endif

#define CUV_MAX_PLANES 4
#define CUV_MAX_SIDE 16384

typedef struct {
  uint8_t *data; /* In the runner's memory: the host's or the device's. Aligned to a sample. */
  ptrdiff_t pitch; /* Bytes from one row to the next. */
  int width, height; /* In pixels, 1 to CUV_MAX_SIDE. */
  int channels; /* Interleaved samples per pixel. */
  int bytes; /* Per sample: 1, or 2 for little-endian words. */
  int depth; /* Significant bits per sample. */
  int shift; /* Unused bits below them. */
} CuvPlane;

/* The first plane has the most rows, and the last the most channels. All have one depth. Only the
 * chroma plane of YUV has two channels, and only a single 8-bit plane has three or four. */
typedef struct {
  int n_planes;
  CuvPlane plane[CUV_MAX_PLANES];
} CuvImage;

typedef struct {
  int x, y, width, height;
} CuvRect;

/* What a filter does with the planes after the first. */
typedef enum {
  CUV_CHROMA_FILTER,
  CUV_CHROMA_KEEP,
  CUV_CHROMA_GRAY,
} CuvChroma;

/* What lies beyond the edges of the row abcd. */
typedef enum {
  CUV_BORDER_REFLECT101, /* cb|abcd|cb */
  CUV_BORDER_REFLECT, /* ba|abcd|dc */
  CUV_BORDER_REPLICATE, /* aa|abcd|dd */
  CUV_BORDER_WRAP, /* cd|abcd|ab */
  CUV_BORDER_ZERO, /* 00|abcd|00 */
} CuvBorder;

CUV_INLINE int
cuv_clamp (int value, int low, int high)
{
  return value < low ? low : value > high ? high : value;
}

CUV_INLINE int
cuv_div_up (int value, int divisor)
{
  return (value + divisor - 1) / divisor;
}

/* The index of a percentile among `count` sorted samples. */
CUV_INLINE int
cuv_percentile_rank (double percentile, int count)
{
  return cuv_clamp ((int) (count * percentile / 100), 0, count - 1);
}

/* The position in [0, size) that stands in for i, however far outside it is, or -1 for a zero. */
CUV_INLINE int
cuv_border_index (int i, int size, CuvBorder border)
{
  if (i >= 0 && i < size)
    return i;
  if (border == CUV_BORDER_ZERO)
    return -1;
  if (border == CUV_BORDER_REPLICATE || size == 1)
    return i < 0 ? 0 : size - 1;

  const int repeats_edge = border == CUV_BORDER_REFLECT;
  const int period = border == CUV_BORDER_WRAP ? size : 2 * (size - 1 + repeats_edge);
  /* Only a window larger than the plane needs the division. */
  if (i <= -period || i >= period)
    i %= period; /* NOLINT(clang-analyzer-core.DivideZero): size is at least 2. */
  if (i < 0)
    i += period;
  return i < size ? i : period - repeats_edge - i;
}

CUV_INLINE uint8_t *
cuv_row (const CuvPlane *plane, int y)
{
  return plane->data + y * plane->pitch;
}

CUV_INLINE int
cuv_pixel_bytes (const CuvPlane *plane)
{
  return plane->channels * plane->bytes;
}

CUV_INLINE int
cuv_row_bytes (const CuvPlane *plane)
{
  return plane->width * cuv_pixel_bytes (plane);
}

/* The channels that filters work on. A fourth is alpha, which they leave unchanged. */
CUV_INLINE int
cuv_color_channels (const CuvPlane *plane)
{
  return plane->channels == 4 ? 3 : plane->channels;
}

CUV_INLINE int
cuv_filtered_planes (CuvChroma chroma, const CuvImage *image)
{
  return chroma == CUV_CHROMA_FILTER ? image->n_planes : 1;
}

CUV_INLINE int
cuv_full_scale (const CuvPlane *plane)
{
  return (1 << plane->depth) - 1;
}

/* The code value of the first channel of pixel x. Bits above the depth saturate it. */
CUV_INLINE int
cuv_load (const CuvPlane *plane, const uint8_t *row, int x)
{
  const uint8_t *sample = row + x * plane->channels * plane->bytes;
  return plane->bytes == 1
      ? sample[0]
      : cuv_clamp ((sample[0] | sample[1] << 8) >> plane->shift, 0, cuv_full_scale (plane));
}

/* Saturates value and writes it to the first channel of pixel x. */
CUV_INLINE void
cuv_store (const CuvPlane *plane, uint8_t *row, int x, int value)
{
  uint8_t *sample = row + x * plane->channels * plane->bytes;
  const int bits = cuv_clamp (value, 0, cuv_full_scale (plane)) << plane->shift;

  sample[0] = (uint8_t) bits;
  if (plane->bytes == 2)
    sample[1] = (uint8_t) (bits >> 8);
}

/* The plane from a later channel on, for cuv_load and cuv_store. */
CUV_INLINE CuvPlane
cuv_channel (CuvPlane plane, int channel)
{
  plane.data += channel * plane.bytes;
  return plane;
}

/* The rectangle, which must lie inside the plane, as a plane of its own. */
CUV_INLINE CuvPlane
cuv_crop (CuvPlane plane, CuvRect rect)
{
  plane.data = cuv_row (&plane, rect.y) + rect.x * plane.channels * plane.bytes;
  plane.width = rect.width;
  plane.height = rect.height;
  return plane;
}

/* The samples that a rectangle of pixels touches, in a plane that is halved (1) or not (0). */
CUV_INLINE CuvRect
cuv_halve_rect (CuvRect rect, int across, int down)
{
  const int x = rect.x >> across, y = rect.y >> down;
  const CuvRect samples = { x, y, ((rect.x + rect.width + across) >> across) - x,
    ((rect.y + rect.height + down) >> down) - y };

  return samples;
}
