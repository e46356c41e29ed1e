/* The arithmetic of debayer.h, for both versions. Sums of four are two sums of pairs along rows,
 * which a kernel shares between pixels. */
#pragma once

#include "debayer/debayer.h"

/* How far a pixel's samples lie from it. */
#define CUV_BILINEAR_REACH 1
#define CUV_DIRECTIONAL_REACH 5

/* What a row or a column says about the site in its middle. */
typedef struct {
  float difference; /* Green minus the site's colour, times 16. */
  float change; /* Of that difference, from the sample before to the one after, times 4. */
} CuvEstimate;

/* The pixel whose bilinear colour pixel i has. */
CUV_INLINE int
cuv_debayer_inner (int i, int size)
{
  return size < 3 ? i : cuv_clamp (i, 1, size - 2);
}

/* In C, fminf and fmaxf would be library calls. */
#ifdef __CUDA_ARCH__
#define CUV_LESSER fminf
#define CUV_GREATER fmaxf
#else
#define CUV_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define CUV_GREATER(a, b) ((a) > (b) ? (a) : (b))
#endif

CUV_INLINE float
cuv_debayer_clamp (const CuvDebayer *params, float value)
{
  return CUV_LESSER (CUV_GREATER (value, 0), params->full);
}

/* Step 1, for a sample less the black level. */
CUV_INLINE float
cuv_debayer_level (const CuvDebayer *params, float above_black, float slope)
{
  return cuv_debayer_clamp (params, above_black * slope);
}

/* To square roots and back. Full scale stays as it is. */
CUV_INLINE float
cuv_debayer_root (const CuvDebayer *params, float level)
{
  return sqrtf (level * params->full);
}

CUV_INLINE float
cuv_debayer_square (const CuvDebayer *params, float root)
{
  return CUV_GREATER (root, 0) * root * params->per_full;
}

/* From seven levels in a line. The differences at the middle three are each (-1 2 -2 2 -1) / 4,
 * with the opposite sign at a green sample, and are smoothed by (1 2 1) / 4. */
CUV_INLINE CuvEstimate
cuv_debayer_estimate (const float line[7])
{
  const CuvEstimate estimate = {
    fmaf (7, line[2] + line[4], line[0] + line[6]) - 4 * (line[1] + line[5] + 2 * line[3]),
    fabsf ((line[6] - line[0]) + (line[4] - line[2]) - 2 * (line[5] - line[1])),
  };

  return estimate;
}

/* Green minus a site's colour. Each `around` sums the changes at the four nearest sites. */
CUV_INLINE float
cuv_debayer_blend (const CuvDebayer *params, CuvEstimate across, float around_across,
    CuvEstimate down, float around_down)
{
  const float a = around_across + across.change + params->calm;
  const float d = around_down + down.change + params->calm;
  const float share = d * d * cuv_reciprocal (a * a + d * d);

  return (down.difference + share * (across.difference - down.difference)) / 16;
}

/* The nearest difference that keeps a site's green among the greens next to it. */
CUV_INLINE float
cuv_debayer_limit (float difference, float level, const float greens[4])
{
  float low = greens[0], high = greens[0];

  for (int i = 1; i < 4; i++) {
    low = CUV_LESSER (low, greens[i]);
    high = CUV_GREATER (high, greens[i]);
  }
  return CUV_LESSER (CUV_GREATER (difference, low - level), high - level);
}

/* One output of step 3. */
CUV_INLINE float
cuv_debayer_mix (const float row[3], const float color[3])
{
  return fmaf (row[2], color[2], fmaf (row[1], color[1], row[0] * color[0]));
}

/* The code value without a gamma. The factor, just above 1, makes halves round up. */
CUV_INLINE int
cuv_debayer_round (const CuvDebayer *params, float value)
{
  return cuv_add_product (0, cuv_debayer_clamp (params, value), 1.0000001f);
}

/* The code value with a gamma. `octaves` is that of params, or a copy. */
CUV_INLINE int
cuv_debayer_raise (const CuvDebayer *params, const float *octaves, float value)
{
  return cuv_curve_result (&params->curve, octaves, false, value * params->per_full);
}
