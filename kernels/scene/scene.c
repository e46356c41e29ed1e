#include "scene/scene.h"

#include "ftp/carrier.h"

#define CYCLE_SECONDS 4
#define PEAKS_TOP 8.1062f

typedef struct {
  float angle, cosine, sine; /* Of the point in the cycle. */
} Pose;

/* MATLAB's function of that name. */
static float
peaks (float x, float y)
{
  return 3 * (1 - x) * (1 - x) * expf (-x * x - (y + 1) * (y + 1)) -
      10 * (x / 5 - x * x * x - y * y * y * y * y) * expf (-x * x - y * y) -
      expf (-(x + 1) * (x + 1) - y * y) / 3;
}

/* x and y are from the centre, in halves of the frame's shorter side. */
static float
shape (CuvSceneKind kind, const Pose *pose, float x, float y)
{
  const float across = x - pose->cosine / 4, down = y - pose->sine / 4;

  switch (kind) {
    case CUV_SCENE_PEAKS:
      return peaks (
                 3 * (x * pose->cosine + y * pose->sine), 3 * (y * pose->cosine - x * pose->sine)) /
          PEAKS_TOP;
    case CUV_SCENE_WAVES:
      return sinf (8 * x + 6 * y - pose->angle);
    case CUV_SCENE_HEMISPHERE:
      return sqrtf (fmaxf (1 - 4 * (across * across + down * down), 0));
    case CUV_SCENE_STEP:
      return fabsf (across) < 0.4f && fabsf (down) < 0.4f ? 1 : 0;
    default:
      return 0;
  }
}

static float
reflect (const CuvScene *scene, float light, float x, float y)
{
  if (scene->gamma != 1)
    light = powf (light, (float) scene->gamma);
  return scene->shading > 0 ? light * (1 + (float) scene->shading * expm1f (-x * x - y * y))
                            : light;
}

/* Box and Muller's method, on the halves of a number from SplitMix64. */
static float
gaussian (uint64_t *state)
{
  uint64_t bits = *state += 0x9e3779b97f4a7c15;

  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  bits ^= bits >> 31;
  return sqrtf (-2 * logf ((float) ((bits >> 40) + 1) * 0x1p-24f)) *
      cosf ((float) (bits & 0xffffff) * (float) (CUV_TAU * 0x1p-24));
}

void
cuv_draw_scene (const CuvScene *scene, uint64_t nanoseconds, const CuvPlane *dst)
{
  const double seconds = (double) nanoseconds / 1e9, direction = scene->angle * CUV_TAU / 360;
  const CuvCarrier carrier = { cos (direction) / scene->period, sin (direction) / scene->period };
  const float angle = (float) (CUV_TAU * fmod (seconds / CYCLE_SECONDS, 1));
  const Pose pose = { angle, cosf (angle), sinf (angle) };
  const float top = (float) (scene->amplitude * (1 - cos (CUV_TAU / 2 * fmin (seconds, 1))) / 2);
  const float side = fminf ((float) dst->width, (float) dst->height),
              noise = (float) scene->noise / 255;
  uint64_t random = nanoseconds;

  for (int y = 0; y < dst->height; y++) {
    for (int x = 0; x < dst->width; x++) {
      const double cycles = carrier.x * x + carrier.y * y;
      const float across = (float) (2 * x + 1 - dst->width) / side,
                  down = (float) (2 * y + 1 - dst->height) / side;
      const float phase = (float) (CUV_TAU * (cycles - rint (cycles))) +
          top * shape (scene->kind, &pose, across, down);
      const float level = reflect (scene, 0.5f + 0.4f * cosf (phase), across, down) +
          (noise > 0 ? noise * gaussian (&random) : 0);

      cuv_store (dst, cuv_row (dst, y), x, (int) lrintf (level * (float) cuv_full_scale (dst)));
    }
  }
}
