/* Demosaicing: red, green and blue for each pixel of a Bayer mosaic. A "site" is a red or a blue
 * sample. The steps are in floats, on the output's scale, and only the result is rounded:
 *
 *   1. level = (sample - black) / (full scale - black) * gain, clamped to 0..1.
 *   2. Interpolation, with the mosaic reflected at its edges.
 *   3. The matrix, and a clamp to 0..1.
 *   4. The power 1 / gamma.
 *
 * Bilinear takes the mean of the two or four nearest samples of a colour. As in OpenCV, halves
 * round up, and the outermost rows and columns are copies of their neighbours. A side of less than
 * 3 has no such copies, where OpenCV gives black.
 *
 * Directional estimates green minus the site's colour along the row and along the column, as
 * Hamilton and Adams do, and smooths each along its line. Menon, Andriani and Calvagno (2007) then
 * pick the direction in which that difference changes less. Here both count, by the inverse squares
 * of their changes. Green is kept within the range of its four neighbours, or it would form dots in
 * strong colours. Red and blue are green less the bilinear mean of those differences.
 *
 * Such differences are smooth on a perceptual scale, but not in linear light. For that, directional
 * can work on the square roots of the levels, and square what is positive of its results.
 *
 * steps.h has the arithmetic, which gives the same bits in both versions. */
#pragma once

#include "core/runner.h"
#include "levels/curve.h"

CUV_BEGIN_DECLS

#define CUV_MAX_MATRIX_ENTRY 100.0

typedef enum {
  CUV_DEBAYER_BILINEAR,
  CUV_DEBAYER_DIRECTIONAL,
} CuvDebayerMethod;

/* The top left 2x2. Bit 0 is the column of its red sample, and bit 1 the row. */
typedef enum {
  CUV_BAYER_RGGB,
  CUV_BAYER_GRBG,
  CUV_BAYER_GBRG,
  CUV_BAYER_BGGR,
} CuvBayerPattern;

/* Colours are in the order R, G, B. */
typedef struct {
  CuvDebayerMethod method;
  CuvBayerPattern pattern;
  bool big_endian; /* The source's words are. */
  bool linear_light; /* Directional works on square roots. */
  int in_depth, out_depth;
  int black; /* Below the source's full scale. */
  double gains[3]; /* From 0 to CUV_MAX_GAIN. */
  double matrix[3][3]; /* A row for each output. Entries are within CUV_MAX_MATRIX_ENTRY of 0. */
  double gamma;
} CuvDebayerSettings;

#define CUV_DEBAYER_NEUTRAL \
  .gains = { 1, 1, 1 }, .matrix = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, .gamma = 1

typedef struct {
  CuvDebayerMethod method;
  CuvBayerPattern pattern;
  bool big_endian;
  bool scales, mixes; /* Steps 1 and 3 are not neutral. */
  bool roots;
  int black;
  float full, per_full; /* The output's full scale, and its inverse. */
  float slopes[3];
  float calm; /* Changes well below this do not favour a direction. */
  float matrix[3][3];
  CuvFormula curve;
  float octaves[CUV_OCTAVES];
} CuvDebayer;

void cuv_debayer_plan (CuvDebayer *params, const CuvDebayerSettings *settings);

/* src has one channel, and no shift. dst has its size, and a plane for each of R, G and B, as in
 * convert.h. They are separate, or packed as RGB or BGR. A fourth channel is made opaque. Deep
 * samples are not packed in threes. */
bool cuv_debayer_c (
    CuvRunner *runner, const CuvDebayer *params, const CuvPlane *src, const CuvImage *dst);
bool cuv_debayer_cuda (
    CuvRunner *runner, const CuvDebayer *params, const CuvPlane *src, const CuvImage *dst);

CUV_END_DECLS
