#include "relight/relight.h"

#include "copy/copy.h"

static uint8_t *
sample_at (const CuvImage *image, int x, int y, int channel)
{
  return image->n_planes == 3 ? cuv_row (&image->plane[channel], y) + x
                              : cuv_row (image->plane, y) + x * image->plane[0].channels + channel;
}

bool
cuv_relight_c (CuvRunner *runner, const CuvRelight *params, const CuvPlane *before,
    const CuvPlane *after, const CuvImage *src, const CuvImage *dst)
{
  if (!cuv_pass_c (runner, CUV_CHROMA_FILTER, src, dst))
    return false;
  for (int y = 0; y < before->height; y++) {
    for (int x = 0; x < before->width; x++) {
      if (before->bytes == 2) {
        cuv_relight_deep_at (params, before, after, src, dst, x, y);
        continue;
      }

      const int from = cuv_row (before, y)[x], to = cuv_row (after, y)[x];
      int channels[3];

      for (int i = 0; i < 3; i++)
        channels[i] = *sample_at (src, x, y, i);

      if (params->scale) {
        cuv_relight_scaled (params->black, 255, from, to, channels);
        for (int i = 0; i < 3; i++)
          *sample_at (dst, x, y, i) = (uint8_t) channels[i];
        continue;
      }

      const CuvShrink shrink = cuv_relight_shrink (from, to, channels, 255);
      const int factor = shrink.need > 1 ? (shrink.room << 16) / shrink.need : shrink.room << 16;
      for (int i = 0; i < 3; i++)
        *sample_at (dst, x, y, i) = (uint8_t) cuv_relight_channel (from, to, factor, channels[i]);
    }
  }
  return true;
}
