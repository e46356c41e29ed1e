/* Test pictures that exist twice, with one layout: on the host and on the device. */
#pragma once

#include "convert/convert.h"
#include "device.h"

typedef struct {
  const char *name;
  CuvModel model;
  int depth, shift;
  bool halved[2];
  /* Y U V or R G B A: the plane, and in samples the first position and the step. */
  struct {
    int plane, offset, step;
  } component[CUV_MAX_PLANES];
} Format;

extern const Format gray8, gray12, gray16, nv12, p010, p016, i420, i420_10, y42b, y444, yuy2, uyvy,
    rgb, bgr, rgba, bgra, rgbp, p012, i422_10, y444_16, rgbp10, rgbp16, rgba64;

typedef enum {
  FILL_NOISE,
  FILL_NATURAL, /* Slopes and edges with a little noise. */
  FILL_FLAT,
  FILL_NEAR_ZERO,
  FILL_NEAR_MAX,
  FILL_EXTREMES,
  N_FILLS,
  /* These are only for operations that have to break ties. */
  FILL_CHECKERS,
  FILL_DOTS, /* Every 3x3 window holds the same samples. */
  FILL_DISCS, /* For blobs: 1,008 discs of several sizes at 4K. */
  FILL_MOVING, /* For the benchmark: natural, with new noise and a moving square in each frame. */
} Fill;

typedef struct {
  const Format *format;
  CuvImage host, device;
  struct {
    uint8_t *host, *device;
    size_t size;
  } block[CUV_MAX_PLANES];
} Picture;

/* With rand, each plane gets a random pitch and alignment; without, those of a decoder. A guarded
 * picture has spare bytes around its planes. An unguarded one ends where its allocation does, so
 * that memcheck sees any read beyond it. */
void picture_init (
    Picture *picture, const Format *format, int width, int height, GRand *rand, bool guarded);
void picture_clear (Picture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, picture_clear)

void picture_fill (Picture *picture, Fill fill, GRand *rand);
/* Sets every byte of both copies, guards included, to one pattern. */
void picture_poison (Picture *picture);
/* NULL if the copies agree and the guards are intact, else a description to free. */
char *picture_compare (const Picture *picture, int tolerance);
/* The same, where the host's copy is an upper or a lower bound. */
char *picture_compare_bound (const Picture *picture, bool upper);
/* Sets some bits outside the depth, as cameras and decoders do. */
void picture_add_stray_bits (Picture *picture, GRand *rand);

/* A picture's planes as one plane per component, which conversion wants. */
CuvImage split_components (const Format *format, const CuvImage *image, int width);
