#include "ftp/gamma.h"

#include <stdlib.h>

#define STRETCHES 24 /* On each axis. */
#define REACH 24 /* In samples, which makes three periods. */
#define SHORTEST_PERIOD 5
#define LEAST_EXPONENT 0.2f
#define MOST_EXPONENT 2.5f

typedef struct {
  float levels[2 * REACH + 1];
  int reach;
} Stretch;

/* The second or third central moment, under a bell. */
static float
moment (const Stretch *stretch, float exponent, int order)
{
  float levels[2 * REACH + 1], weights[2 * REACH + 1];
  CuvWeighted mean = { 0 }, sum = { 0 };

  for (int i = 0; i <= 2 * stretch->reach; i++) {
    levels[i] = cuv_linear_level (stretch->levels[i], exponent);
    weights[i] = cuv_bell ((float) i / (float) stretch->reach - 1);
    cuv_weighted_add (&mean, levels[i], weights[i]);
  }
  for (int i = 0; i <= 2 * stretch->reach; i++) {
    const float off = levels[i] - mean.sum / mean.weight;

    cuv_weighted_add (&sum, off * off * (order == 3 ? off : 1), weights[i]);
  }
  return sum.sum / sum.weight;
}

/* Stretches vote by their power, so those without fringes have no say. */
static float
vote (const Stretch *stretches, int count)
{
  float low = LEAST_EXPONENT, high = MOST_EXPONENT;

  while (high > 1.005f * low) {
    const float middle = sqrtf (low * high);
    float votes = 0;

    for (int i = 0; i < count; i++)
      votes += copysignf (moment (&stretches[i], 1, 2), moment (&stretches[i], middle, 3));
    *(votes > 0 ? &high : &low) = middle;
  }
  return sqrtf (low * high);
}

static int
gather (const CuvFringePicture *picture, const uint16_t *levels, Stretch *stretches)
{
  const bool down = cuv_crosses_down (picture);
  const int length = down ? picture->height : picture->width,
            breadth = down ? picture->width : picture->height;
  const float period = 1 / fabsf (cuv_carrier_turns (picture, !down, down));
  const int stride = (int) ceilf (3 * period / REACH),
            reach = cuv_clamp ((int) (3 * period) / stride, 1, (length - 1) / 2 / stride);
  int count = 0;

  for (int i = 0; period >= SHORTEST_PERIOD && i < STRETCHES * STRETCHES; i++) {
    const int start = (length - 1 - 2 * reach * stride) * (i % STRETCHES) / (STRETCHES - 1),
              line = (breadth - 1) * (i / STRETCHES) / (STRETCHES - 1);
    bool is_whole = true;

    stretches[count].reach = reach;
    for (int k = 0; k <= 2 * reach; k++) {
      const int place = start + k * stride,
                level =
                    levels[down ? place * picture->width + line : line * picture->width + place];

      stretches[count].levels[k] = (float) level * picture->unit;
      is_whole = is_whole && level != CUV_HOLE;
    }
    count += is_whole;
  }
  return count;
}

bool
cuv_find_exponent (CuvRunner *runner, const CuvFringePicture *picture, float *exponent)
{
  const size_t size = sizeof *picture->levels * picture->width * picture->height;
  Stretch *stretches = malloc (sizeof *stretches * STRETCHES * STRETCHES + size);

  if (!stretches)
    return cuv_fail (runner, "out of memory");

  uint16_t *levels = (uint16_t *) (stretches + STRETCHES * STRETCHES);
  const bool ok = cuv_download (runner, levels, picture->levels, size, "to find the rig's gamma");
  const int count = ok ? gather (picture, levels, stretches) : 0;

  *exponent = count ? vote (stretches, count) : 1;
  free (stretches);
  return ok;
}

bool
cuv_linearize_c (CuvRunner *runner, const CuvFringePicture *picture)
{
  CUV_SWEEP_C (cuv_linearize_pixel, picture, picture->width, picture->height);
  return true;
}
