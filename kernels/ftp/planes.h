/* Calibration from the phases of a flat plane at known heights. It runs once, on the host.
 *
 * The points on a camera's ray map projectively to a projector's fringes, wherever the two stand.
 * So each pixel has φ = a h + b h φ, and a least-squares fit finds its a and b.
 *
 * The planes' phases are known only up to whole turns. The nearest plane has none, and each further
 * one has those that the planes before it predict. A single pixel is too noisy for that, so it is
 * decided on the means of 8 x 8 blocks. */
#pragma once

#include <math.h>
#include <stdalign.h>

#include "core/image.h"

CUV_BEGIN_DECLS

#define CUV_MAX_CALIBRATION_PLANES 16

/* In turns for each mm, and in 1 / mm. A pixel without a fit has NaN. */
typedef struct {
  alignas (8) float a;
  float b;
} CuvResponse;

typedef struct {
  int width, height, count;
  const double *heights; /* In mm, in any order. They differ, and at least two are not 0. */
  /* A map for each, in radians and with NaN for invalid pixels. It is unwrapped. */
  const float *phases;
} CuvPlanes;

typedef enum {
  CUV_PLANES_FINE,
  CUV_PLANES_EMPTY, /* The plane has next to no valid pixels where the others have. */
  CUV_PLANES_UNMOVED, /* The plane looks like the reference, or like a nearer one. */
  CUV_PLANES_OFF, /* The plane is not where the nearer ones put it. */
  CUV_PLANES_NO_RIG, /* No projector in front of the planes gives these phases. */
} CuvPlanesFault;

/* In mm. */
typedef struct {
  float lowest, highest; /* Of the planes and the reference. */
  float turn_height; /* Near the reference, and on average. */
} CuvCalibratedRange;

typedef struct {
  CuvPlanesFault fault;
  int plane; /* The one at fault. */
  CuvCalibratedRange range; /* If there is none. */
} CuvPlanesVerdict;

/* Fills in a response for each pixel, unless there is a fault. */
CuvPlanesVerdict cuv_fit_planes (const CuvPlanes *planes, CuvResponse *responses);

/* NaN for a phase that no point in front of the projector has. */
CUV_INLINE float
cuv_height_from_response (CuvResponse response, float turns)
{
  const float rate = response.a + response.b * turns;

  return rate * response.a > 0 ? turns / rate : NAN;
}

CUV_END_DECLS
