/* Fringes on a known surface, in plain C only.
 *
 * A sample is R (0.5 + 0.4 cos (2π (x cos angle + y sin angle) / period + φ))^gamma of the full
 * scale, plus noise. R is 1 - shading (1 - exp (-r²)), at r halves of the shorter side from the
 * centre. φ is the scene's shape, whose top is 1, times amplitude. It rises from 0 over the first
 * second, and moves in a cycle of four. docs/fringesrc.md has the shapes. */
#pragma once

#include "core/image.h"

typedef enum {
  CUV_SCENE_FLAT,
  CUV_SCENE_PEAKS,
  CUV_SCENE_WAVES,
  CUV_SCENE_HEMISPHERE,
  CUV_SCENE_STEP,
} CuvSceneKind;

typedef struct {
  CuvSceneKind kind;
  double period, angle; /* In pixels and degrees. */
  double amplitude; /* In radians. */
  double noise; /* Its deviation, in 255ths of the full scale. The time is its seed. */
  double gamma, shading;
} CuvScene;

void cuv_draw_scene (const CuvScene *scene, uint64_t nanoseconds, const CuvPlane *dst);
