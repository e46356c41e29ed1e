#include "convolve/bands.h"

#include <math.h>
#include <stdlib.h>

#include "convolve/choice.h"

#define LARGEST_WEIGHT 0x7f7f00 /* Three digits hold a little more, which leaves room to round. */
#define ENOUGH_TILES 400
#define MOST_SEPARABLE_CHUNKS 5 /* That registers hold. */

static int
digit_of (int weight, int digit)
{
  return ((weight + 0x808080) >> 8 * digit & 255) - 128;
}

static double
scale_for (double largest)
{
  return largest > 0 ? ldexp (1, ilogb (LARGEST_WEIGHT / largest)) : 1;
}

typedef struct {
  double sum, largest;
} Magnitudes;

static Magnitudes
measure (const double *weights, int count)
{
  Magnitudes found = { 0 };

  for (int i = 0; i < count; i++) {
    found.sum += fabs (weights[i]);
    found.largest = fabs (weights[i]) > found.largest ? fabs (weights[i]) : found.largest;
  }
  return found;
}

static double
rounding_error (const double *weights, int count, double scale)
{
  double sum = 0;

  for (int i = 0; i < count; i++)
    sum += fabs (weights[i] * scale - rint (weights[i] * scale));
  return sum / scale;
}

/* The pass across multiplies three digits by three, and leaves out the lowest products. */
static double
dropped_products (const double *weights, int count, double scale)
{
  int sum = 0;

  for (int i = 0; i < count; i++) {
    const int weight = (int) rint (weights[i] * scale);

    sum += abs (digit_of (weight, 0)) + abs (digit_of (weight, 1));
  }
  return sum / scale;
}

/* These choose the scales, and return the largest error as a share of the gain. */

static double
scale_factors (const CuvConvolve *params, CuvBands *plan)
{
  const Magnitudes across = measure (params->across, params->width),
                   down = measure (params->down, params->height);
  const double centre = params->across[params->width / 2] * params->down[params->height / 2];
  const double gain = across.sum * down.sum - fabs (centre) + fabs (centre + params->middle);

  plan->scale[0] = scale_for (across.largest);
  /* The sums down a column must fit 32 bits. Their upper 24 go on. */
  plan->scale[1] = scale_for (down.sum);
  if (!isfinite (plan->scale[0] * plan->scale[1]))
    return INFINITY;

  const double of_down =
      rounding_error (params->down, params->height, plan->scale[1]) + 1 / plan->scale[1];
  const double of_across =
      rounding_error (params->across, params->width, plan->scale[0]) * down.sum +
      dropped_products (params->across, params->width, plan->scale[0]) * 65536 / plan->scale[1];
  return (of_down * across.sum + of_across + 65536 / plan->scale[0] / plan->scale[1]) / gain;
}

static const double *
column_of (const CuvConvolve *params, int i, double *room)
{
  for (int j = 0; j < params->height; j++)
    room[j] = cuv_convolve_weight (params, i, j);
  return room;
}

static double
scale_weights (const CuvConvolve *params, CuvBands *plan)
{
  double room[CUV_CONVOLVE_MAX_SIZE], sum = 0, largest = 0, error = 0;

  for (int i = 0; i < params->width; i++) {
    const Magnitudes column = measure (column_of (params, i, room), params->height);

    sum += column.sum;
    largest = fmax (largest, column.largest);
  }
  /* The sums lose their lowest byte, and must then fit 32 bits. */
  plan->scale[0] = scale_for (fmax (largest, sum / 256));
  /* That must not touch whole weights, whose sums are exact. */
  if (plan->scale[0] * fabs (params->divisor) < 256)
    return INFINITY;
  for (int i = 0; i < params->width; i++)
    error += rounding_error (column_of (params, i, room), params->height, plan->scale[0]);
  return (error + 1 / plan->scale[0]) / sum;
}

static int
shared_bytes (const CuvBands *plan, int step)
{
  return CUV_BAND * (plan->bands + plan->chunks - 1) * cuv_band_columns (plan, step) +
      cuv_band_result_rows (plan) * CUV_BAND_RESULT_PITCH;
}

/* Tall tiles stage fewer rows twice, but a small plane needs more of them to fill the GPU. */
static int
bands_for (const CuvPlane *plane)
{
  const int across = cuv_div_up (cuv_row_bytes (plane), CUV_BAND_TILE_BYTES);
  int bands = CUV_MOST_BANDS;

  while (bands > 1 && across * cuv_div_up (plane->height, bands * CUV_BAND) < ENOUGH_TILES)
    bands /= 2;
  return bands;
}

bool
cuv_plan_bands (
    const CuvConvolve *params, const CuvPlane *plane, int step, bool separable, CuvBands *plan)
{
  const int side = separable && params->width > params->height ? params->width : params->height;
  const int chunks = cuv_band_chunks (side);

  *plan = (CuvBands){ CUV_BANDS_DENSE, cuv_div_up (chunks * params->width, 2), chunks,
    .reach = params->width - 1, .bands = bands_for (plane) };
  if (separable ? chunks > MOST_SEPARABLE_CHUNKS : chunks > CUV_MOST_CHUNKS || params->width < 2)
    return false;
  if (separable) {
    plan->kind = CUV_BANDS_SEPARABLE;
    plan->chunks = chunks <= 2 ? 2 : chunks == 3 ? 3 : MOST_SEPARABLE_CHUNKS;
    plan->pairs = 2 * cuv_div_up (plan->chunks, 2);
    plan->reach = (plan->chunks - 1) * CUV_BAND;
    plan->bands = CUV_MOST_BANDS; /* One for each warp. */
  } else if (params->width <= 10 && params->height <= CUV_BAND / 2 + 1) {
    plan->kind = CUV_BANDS_SMALL;
    plan->chunks = 2;
    plan->pairs = params->width <= 8 ? 4 : 5;
    plan->reach = 2 * plan->pairs - 1;
  }
  while (plan->bands > 0 && shared_bytes (plan, step) > CUV_CONVOLVE_SHARED_BYTES)
    plan->bands /= 2;
  plan->shared_bytes = shared_bytes (plan, step);

  /* The rest of the error is for float32. A small kernel stays as exact as its float32 sums are. */
  const bool small = params->width * params->height <= CUV_SMALL_SQUARE * CUV_SMALL_SQUARE;
  const double allowed = (small ? 0.07 : 0.8) * CUV_CONVOLVE_ERROR;
  return plan->bands > 0 && (separable ? scale_factors : scale_weights) (params, plan) <= allowed;
}

typedef struct {
  const double *weights;
  int count;
  double scale;
} Line;

/* Gives one byte of a lane the digits of a line's weight, or of 0 outside the line. */
static void
put_weight (CuvChunkPair *pair, int lane, int byte, Line line, int tap)
{
  const int weight = tap >= 0 && tap < line.count ? (int) rint (line.weights[tap] * line.scale) : 0;

  for (int digit = 0; digit < CUV_DIGITS; digit++)
    pair->digit[digit][lane][byte] = (int8_t) digit_of (weight, digit);
}

/* The pass across takes its samples in the order in which the pass down leaves them in a lane, and
 * gives each lane two neighbouring outputs. */
static void
put_chunk (CuvChunkPair *pairs, int place, Line line, int chunk, bool across)
{
  for (int lane = 0; lane < 32; lane++) {
    for (int byte = 0; byte < 8; byte++) {
      const int output = across ? lane / 4 * 2 + byte / 4 : lane / 4 + byte / 4 * 8, i = byte % 4;
      const int sample = across ? lane % 4 * 2 + i % 2 + i / 2 * 8 : lane % 4 * 4 + i;

      put_weight (
          &pairs[place / 2], lane, place % 2 * 8 + byte, line, chunk * CUV_BAND + sample - output);
    }
  }
}

/* The lower half of a band gets its 16 samples with their halves swapped. */
static void
put_small_column (CuvChunkPair *pairs, int column, Line line)
{
  for (int lane = 0; lane < 32; lane++) {
    for (int byte = 0; byte < 8; byte++) {
      const int lower = byte / 4, sample = (lane % 4 * 4 + byte % 4) ^ 8 * lower;

      put_weight (
          &pairs[column / 2], lane, 8 * lower + column % 2 * 4 + byte % 4, line, sample - lane / 4);
    }
  }
}

void
cuv_make_bands (const CuvConvolve *params, const CuvBands *plan, CuvChunkPair *pairs)
{
  const int width = params->width, height = params->height;
  double room[CUV_CONVOLVE_MAX_SIZE];

  if (plan->kind == CUV_BANDS_SEPARABLE) {
    for (int chunk = 0; chunk < plan->chunks; chunk++) {
      put_chunk (pairs, chunk, (Line){ params->down, height, plan->scale[1] }, chunk, false);
      put_chunk (pairs + plan->pairs / 2, chunk, (Line){ params->across, width, plan->scale[0] },
          chunk, true);
    }
    return;
  }
  for (int i = 0; i < width; i++) {
    const Line column = { column_of (params, i, room), height, plan->scale[0] };

    if (plan->kind == CUV_BANDS_SMALL)
      put_small_column (pairs, i, column);
    for (int chunk = 0; plan->kind == CUV_BANDS_DENSE && chunk < plan->chunks; chunk++)
      put_chunk (pairs, chunk * width + i, column, chunk, false);
  }
}
