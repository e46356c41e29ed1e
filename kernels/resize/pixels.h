/* Where a resampling reads its pixels, and where it writes them. */
#pragma once

#include "convert/convert.h"

#define CUV_MAX_CHANNELS 4

/* Steps are in bytes, and fit an int. They may be negative, so a turned or mirrored picture needs
 * no copy. */
typedef struct {
  struct {
    const uint8_t *data;
    ptrdiff_t step[2];
  } component[CUV_MAX_CHANNELS];
  int size[2];
  int bytes, shift, stored_depth; /* As in CuvPlane. */
  int channels, depth; /* Of the pixels that come out. */

  /* Without this, the channels are the components. With it, they are what cuv_convert makes of
   * three components, with repeated chroma. */
  bool converts;
  bool fields; /* As cuv_convert_fields does, for chroma with half of the rows. */
  int halved[2];
  CuvConvert convert;
} CuvSource;

/* One or more pictures of one size. Steps are in bytes. */
typedef struct {
  uint8_t *data;
  ptrdiff_t channel_step, step[2], entry_step;
  int size[2];
  int bytes, shift; /* 1, 2 or 4 bytes. */
  /* Or NULL. In the runner's memory, for each channel in turn: the bits to store for each value. */
  const uint32_t *values;
  int fill[CUV_MAX_CHANNELS];
} CuvTarget;

CUV_INLINE int
cuv_source_sample (const CuvSource *source, int component, int x, int y)
{
  const uint8_t *sample = source->component[component].data +
      x * source->component[component].step[0] + y * source->component[component].step[1];

  return source->bytes == 1
      ? *sample
      : cuv_clamp (*(const uint16_t *) sample >> source->shift, 0, (1 << source->stored_depth) - 1);
}

CUV_INLINE int
cuv_source_chroma_row (const CuvSource *source, int y)
{
  if (!source->fields)
    return y >> source->halved[1];

  const int row = y / 4 * 2 + y % 2;
  return 2 * row < source->size[1] ? row : row - 2;
}

/* `channels` is the source's, as a constant for the compiler. */
CUV_INLINE void
cuv_source_pixel (const CuvSource *source, int channels, int x, int y, int *pixel)
{
  if (!source->converts) {
    for (int c = 0; c < channels; c++)
      pixel[c] = cuv_source_sample (source, c, x, y);
    return;
  }

  const int column = x >> source->halved[0], row = cuv_source_chroma_row (source, y);
  const int first = 16 * cuv_source_sample (source, 0, x, y),
            second = 16 * cuv_source_sample (source, 1, column, row),
            third = 16 * cuv_source_sample (source, 2, column, row);
  for (int c = 0; c < channels && c < 3; c++)
    pixel[c] = cuv_clamp (
        cuv_convert_mix (&source->convert, c, first, second, third), 0, (1 << source->depth) - 1);
}

CUV_INLINE uint8_t *
cuv_target_pixel (const CuvTarget *target, int entry, int x, int y)
{
  return target->data + entry * target->entry_step + y * target->step[1] + x * target->step[0];
}

CUV_INLINE void
cuv_target_store_bits (const CuvTarget *target, uint8_t *pixel, int channel, uint32_t bits)
{
  uint8_t *sample = pixel + channel * target->channel_step;

  if (target->bytes == 4)
    *(uint32_t *) sample = bits;
  else if (target->bytes == 2)
    *(uint16_t *) sample = (uint16_t) bits;
  else
    *sample = (uint8_t) bits;
}

CUV_INLINE void
cuv_target_store (const CuvTarget *target, int depth, uint8_t *pixel, int channel, int value)
{
  cuv_target_store_bits (target, pixel, channel,
      target->values ? target->values[(channel << depth) + value]
                     : (uint32_t) value << target->shift);
}
