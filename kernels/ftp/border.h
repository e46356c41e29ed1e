/* Continues the fringes beyond the picture. Where they end abruptly, their mirror image and their
 * harmonics spread into the band, and the phase is up to 0.3 rad off.
 *
 * A pixel outside repeats one nearby that has the same phase. That takes the local frequency, which
 * a turned projector moves from the carrier's. Posts along the border measure it, between windows
 * that lie one period apart. Where a post sees no fringes, nothing is continued.
 *
 * u is the axis that crosses the fringes, and v the other. */
#pragma once

#include "ftp/grid.h"

CUV_BEGIN_DECLS

/* The bell of this reach passes nothing one fringe frequency away, where the harmonic is. */
#define CUV_PROBE_PERIODS 1.11f
#define CUV_PROBES 4
/* In a picture with fewer, the windows would reach the object. Its border is better left as it is,
 * to cancel the reference's. That fails only for calibration planes, which come with an exponent.
 */
#define CUV_BORDER_PERIODS 20

/* What one window sees. */
typedef struct {
  CuvComplex wave; /* Relative to the carrier. */
  float share; /* Of the variance that this explains. */
} CuvProbe;

typedef struct {
  float frequency[2]; /* In turns for each pixel, along u and v. */
  float gain;
} CuvPost;

typedef struct {
  int size[2], stride[2]; /* Of the picture, along u and v. */
  bool down; /* u is y. */
  int reach, apart; /* Of the windows. */
  int per_side[2]; /* Posts along u and v. */
  int count; /* Of all posts: both sides along u, then along v. 0 if the picture is too small. */
  CuvProbe *probes;
  CuvPost *posts;
} CuvFringeBorder;

/* Leaves out the arrays. */
static inline CuvFringeBorder
cuv_plan_border (const CuvFringePicture *picture)
{
  const bool down = cuv_crosses_down (picture);
  CuvFringeBorder border = { { picture->width, picture->height }, { 1, picture->width }, down,
    (int) rintf (CUV_PROBE_PERIODS * picture->period), (int) rintf (picture->period), { 0, 0 }, 0,
    NULL, NULL };

  for (int axis = 0; axis < 2; axis++) {
    border.size[axis] = axis != down ? picture->height : picture->width;
    border.stride[axis] = axis != down ? picture->width : 1;
    border.per_side[axis] = cuv_div_up (border.size[axis], picture->spacing);
  }
  if ((picture->exponent > 0 || border.size[0] >= CUV_BORDER_PERIODS * border.apart) &&
      border.size[0] > 2 * border.reach + border.apart &&
      border.size[1] > 2 * border.reach + border.apart)
    border.count = 2 * (border.per_side[0] + border.per_side[1]);
  return border;
}

CUV_INLINE CuvComplex
cuv_border_carrier (const CuvFringePicture *picture, const CuvFringeBorder *border, int u, int v)
{
  return cuv_carrier_at (picture, border->down ? v : u, border->down ? u : v);
}

/* Where on an axis a window of a post is. Windows 0 and 1 are apart along u, 2 and 3 along v. */
CUV_INLINE int
cuv_probe_place (
    const CuvFringePicture *picture, const CuvFringeBorder *border, int post, int probe, int axis)
{
  const int along = post >= 2 * border->per_side[0], size = border->size[axis],
            index = post - along * 2 * border->per_side[0], half = border->apart / 2;
  const int place =
      axis == along ? index / 2 * picture->spacing + picture->spacing / 2 : index % 2 * size;

  return cuv_clamp (place - half, border->reach, size - 1 - border->reach - border->apart) +
      (probe / 2 == axis ? probe % 2 * border->apart : half);
}

CUV_INLINE void
cuv_take_probe (const CuvFringePicture *picture, const CuvFringeBorder *border, int post, int probe)
{
  /* About six samples in a period are enough, however long it is. */
  const int stride = cuv_clamp ((border->apart + 3) / 6, 1, border->reach),
            last = (border->reach - 1) / stride * stride;
  const int u = cuv_probe_place (picture, border, post, probe, 0),
            v = cuv_probe_place (picture, border, post, probe, 1);
  const uint16_t *middle = picture->levels + u * border->stride[0] + v * border->stride[1];
  const CuvComplex step = cuv_border_carrier (picture, border, stride, 0);
  const float scale = 1 / (float) border->reach;
  CuvComplex waves = { 0, 0 }, sum = { 0, 0 };
  float total = 0, levels = 0, squares = 0;

  for (int dv = -last; dv <= last; dv += stride) {
    CuvComplex wave = cuv_border_carrier (picture, border, u - last, v + dv);

    for (int du = -last; du <= last; du += stride, wave = cuv_times (wave, step)) {
      const float weight = cuv_bell ((float) du * scale) * cuv_bell ((float) dv * scale),
                  level =
                      (float) (middle[du * border->stride[0] + dv * border->stride[1]] - *middle);

      total += weight;
      levels += weight * level;
      squares += weight * level * level;
      waves.re += weight * wave.re;
      waves.im -= weight * wave.im;
      sum.re += weight * level * wave.re;
      sum.im -= weight * level * wave.im;
    }
  }

  const float mean = levels / total, variance = squares / total - mean * mean;
  CuvProbe *result = &border->probes[post * CUV_PROBES + probe];
  result->wave.re = (sum.re - mean * waves.re) / total;
  result->wave.im = (sum.im - mean * waves.im) / total;
  result->share = variance > 0 ? 2 * cuv_power (result->wave) / variance : 0;
}

CUV_INLINE void
cuv_read_probes (const CuvFringePicture *picture, const CuvFringeBorder *border, int post)
{
  const CuvProbe *probes = &border->probes[post * CUV_PROBES];
  CuvPost *result = &border->posts[post];
  float share = 1;

  for (int axis = 0; axis < 2; axis++, probes += 2) {
    const CuvComplex change = cuv_times_conjugate (probes[1].wave, probes[0].wave);

    result->frequency[axis] =
        cuv_carrier_turns (picture, axis == border->down, axis != border->down) +
        atan2f (change.im, change.re) / ((float) CUV_TAU * (float) border->apart);
    share = fminf (share, fminf (probes[0].share, probes[1].share));
  }
  result->gain = fminf (fmaxf (5 * (share - 0.4f), 0), 1);
}

CUV_INLINE float
cuv_border_mean (const CuvFringePicture *picture, const CuvFringeBorder *border, const float *means,
    int u, int v)
{
  return cuv_between_nodes (picture, means, border->down ? v : u, border->down ? u : v);
}

/* The share by which the light grows with each pixel along u. Nearer to the border than this looks,
 * the local mean has a trace of the fringes. */
CUV_INLINE float
cuv_border_shading (const CuvFringePicture *picture, const CuvFringeBorder *border,
    const float *means, int u, int v)
{
  const int inset = 5 * border->apart / 2, span = 3 * border->apart / 2,
            last = border->size[0] - 1 - inset - span;

  if (last < inset)
    return 0;

  const int first = cuv_clamp (u - span / 2, inset, last);
  const float before = cuv_border_mean (picture, border, means, first, v),
              after = cuv_border_mean (picture, border, means, first + span, v),
              growth = 2 * (after - before) / (after + before + 1);

  /* Anything steeper is an object's edge. */
  return fabsf (growth) < 0.2f ? growth / (float) span : 0;
}

/* The detail of a pixel that is outside the picture, by less than its size. `means` has the local
 * means at the nodes. */
CUV_INLINE float
cuv_continue_fringes (const CuvFringePicture *picture, const CuvFringeBorder *border,
    const float *means, int x, int y)
{
  const int u = border->down ? y : x, v = border->down ? x : y, last = border->size[0] - 1;
  /* Along the fringes it repeats a pixel half as far inside. The border's own row would add up its
   * noise, and one as far inside would double the error of the frequency. */
  const int inner_u = cuv_clamp (u, 0, last), edge = cuv_clamp (v, 0, border->size[1] - 1),
            inner_v = edge - (v - edge) / 2;
  const CuvPost post =
      border
          ->posts[u == inner_u ? 2 * (u / picture->spacing) + (v > 0)
                               : 2 * (border->per_side[0] + inner_v / picture->spacing) + (u > 0)];

  if (!(fabsf (post.frequency[0]) * (float) last > 2))
    return 0;

  const float period = 1 / fabsf (post.frequency[0]),
              turns = post.frequency[0] * (float) (u - inner_u) +
      post.frequency[1] * (float) (v - inner_v);
  float place = (float) inner_u + (turns - rintf (turns)) / post.frequency[0];

  place += place < 0 ? period : place > (float) last ? -period : 0;

  const int before = cuv_clamp ((int) place, 0, last - 1);
  const uint16_t *levels =
      picture->levels + before * border->stride[0] + inner_v * border->stride[1];
  const int first = levels[0], second = levels[border->stride[0]];
  const float level = (float) first + (place - (float) before) * (float) (second - first),
              light =
                  1 + cuv_border_shading (picture, border, means, u, inner_v) * ((float) u - place);

  return first == CUV_HOLE || second == CUV_HOLE
      ? 0
      : post.gain * (level * light - cuv_border_mean (picture, border, means, inner_u, inner_v));
}

CUV_END_DECLS
