#include "ftp/planes.h"

#include "ftp/carrier.h"

#define SIDE 8
#define BLOCKS (SIDE * SIDE)

/* In turns. */
#define LEAST_SHIFT 0.003
#define CLOSE_MISS 0.04
#define MAX_MISS 0.25 /* Of a block. Twice that would be another fringe order. */
#define MAX_MISFIT 0.02 /* Of a block, after the fit. */
#define MAX_PIXEL_MISFIT 0.15
/* Of a whole plane, over the furthest plane's turns. */
#define MAX_MEAN_MISFIT 0.002

/* b is one over the height at which the ray passes the projector, or 0 for parallel light. These
 * bound the furthest plane's height over that. */
#define LEAST_NEARNESS (-0.03)
#define MOST_NEARNESS 0.35

typedef struct {
  int pixels; /* That are valid in every plane. 0 for a block that takes no part. */
  bool is_off;
  double turns[CUV_MAX_CALIBRATION_PLANES];
} Block;

typedef struct {
  const CuvPlanes *planes;
  int by_distance[CUV_MAX_CALIBRATION_PLANES];
  double orders[CUV_MAX_CALIBRATION_PLANES]; /* The whole turns to add to each plane. */
  Block blocks[BLOCKS];
} Calibration;

/* Sums of products of h, g = h φ and φ. */
typedef struct {
  int count; /* Of the planes that are not at 0. */
  double hh, hg, gg, hp, gp;
} Sums;

typedef struct {
  double a, b;
} Curve;

static void
add_point (Sums *sums, double height, double turns)
{
  const double g = height * turns;

  sums->count += height != 0;
  sums->hh += height * height;
  sums->hg += height * g;
  sums->gg += g * g;
  sums->hp += height * turns;
  sums->gp += g * turns;
}

static Curve
fit_with (const Sums *sums, double b)
{
  return (Curve){ sums->count ? (sums->hp - b * sums->hg) / sums->hh : 0, b };
}

/* One point gives a straight line. */
static Curve
fit (const Sums *sums)
{
  return fit_with (sums,
      sums->count < 2 ? 0
                      : (sums->gp * sums->hh - sums->hp * sums->hg) /
              (sums->gg * sums->hh - sums->hg * sums->hg));
}

static double
predict (Curve curve, double height)
{
  return curve.a * height / (1 - curve.b * height);
}

/* Of the `count` nearest planes. */
static Sums
sum_planes (const Calibration *self, const double *turns, int count)
{
  Sums sums = { 0 };

  for (int i = 0; i < count; i++) {
    const int plane = self->by_distance[i];

    add_point (&sums, self->planes->heights[plane], turns[plane] + self->orders[plane]);
  }
  return sums;
}

static Block *
block_at (Calibration *self, int x, int y)
{
  return &self->blocks[y * SIDE / self->planes->height * SIDE + x * SIDE / self->planes->width];
}

/* Returns how many planes, from the first on, are valid at the pixel. */
static int
read_pixel (const CuvPlanes *planes, int x, int y, double *turns)
{
  for (int plane = 0; plane < planes->count; plane++) {
    turns[plane] =
        planes->phases[((size_t) plane * planes->height + y) * planes->width + x] / CUV_TAU;
    if (isnan (turns[plane]))
      return plane;
  }
  return planes->count;
}

static CuvPlanesVerdict
average_blocks (Calibration *self)
{
  const CuvPlanes *planes = self->planes;
  int lost[CUV_MAX_CALIBRATION_PLANES + 1] = { 0 }, worst = 0, used = 0;
  double turns[CUV_MAX_CALIBRATION_PLANES];

  for (int y = 0; y < planes->height; y++) {
    for (int x = 0; x < planes->width; x++) {
      const int valid = read_pixel (planes, x, y, turns);
      Block *block = block_at (self, x, y);

      lost[valid]++;
      block->pixels += valid == planes->count;
      for (int plane = 0; valid == planes->count && plane < valid; plane++)
        block->turns[plane] += turns[plane];
    }
  }
  for (Block *block = self->blocks; block < self->blocks + BLOCKS; block++) {
    /* A few pixels would be the rim of a shadow. */
    if (block->pixels < planes->width * planes->height / BLOCKS / 10)
      block->pixels = 0;
    for (int plane = 0; block->pixels && plane < planes->count; plane++)
      block->turns[plane] /= block->pixels;
    used += block->pixels;
  }
  for (int plane = 1; plane < planes->count; plane++)
    worst = lost[plane] > lost[worst] ? plane : worst;
  return (CuvPlanesVerdict){ used ? CUV_PLANES_FINE : CUV_PLANES_EMPTY, .plane = worst };
}

/* A few blocks may be off, as at a mark on the plate. Those get no heights. */
static bool
most_agree (const Calibration *self)
{
  int all = 0, off = 0;

  for (const Block *block = self->blocks; block < self->blocks + BLOCKS; block++) {
    all += block->pixels;
    off += block->is_off ? block->pixels : 0;
  }
  return off <= all / 10;
}

/* Whether its picture is that of a nearer plane, or of the reference for -1. With whole turns
 * added, it could pass for any height. */
static bool
repeats (const Calibration *self, int plane, int other)
{
  for (const Block *block = self->blocks; block < self->blocks + BLOCKS; block++)
    if (block->pixels &&
        fabs (remainder (block->turns[plane] - (other < 0 ? 0 : block->turns[other]), 1)) >
            LEAST_SHIFT)
      return false;
  return true;
}

/* Finds the order of the plane that is number `rank` by distance. */
static CuvPlanesFault
place_plane (Calibration *self, int rank)
{
  const int plane = self->by_distance[rank];
  const double height = self->planes->heights[plane];
  double misses[BLOCKS], rates[BLOCKS];
  CuvMean miss = { 0 };
  int before = 0;

  for (int i = 0; i < BLOCKS; i++) {
    const Block *block = &self->blocks[i];
    const Sums sums = sum_planes (self, block->turns, rank);
    const Curve curve = fit (&sums);

    before = sums.count;
    rates[i] = curve.a;
    misses[i] = block->turns[plane] - predict (curve, height);
    if (block->pixels && !block->is_off)
      cuv_mean_add (&miss, (float) misses[i], (float) block->pixels);
  }
  self->orders[plane] = -rint (cuv_mean_value (miss));

  const double shift = cuv_mean_value (miss) + self->orders[plane];
  const bool is_nearest = !before && height != 0;
  bool is_expected = !is_nearest;
  for (int i = 0; i < BLOCKS; i++) {
    const double own = misses[i] + self->orders[plane];
    /* A straight line falls short by the curve, which the next plane will check. */
    const double most = before == 1 && own * rates[i] > 0 ? 2 * MAX_MISS : MAX_MISS;

    self->blocks[i].is_off |= is_nearest ? own * shift <= 0 : !(fabs (own) < most);
    is_expected = is_expected && (!self->blocks[i].pixels || fabs (own) < CLOSE_MISS);
  }
  /* A parallel projector can shift the fringes by whole turns. */
  for (int other = -1; height != 0 && !is_expected && other < rank; other++)
    if (repeats (self, plane, other < 0 ? other : self->by_distance[other]))
      return CUV_PLANES_UNMOVED;
  return most_agree (self) ? CUV_PLANES_FINE : CUV_PLANES_OFF;
}

static double
misfit (const Calibration *self, const double *turns, int plane, Curve curve)
{
  return turns[plane] + self->orders[plane] - predict (curve, self->planes->heights[plane]);
}

static Curve
fit_block (const Calibration *self, const Block *block)
{
  const Sums sums = sum_planes (self, block->turns, self->planes->count);

  return fit (&sums);
}

/* Whether one curve goes through all the planes. If not, any of them may be the wrong one. */
static bool
lies_on_the_curve (Calibration *self, int plane, int furthest)
{
  double sum = 0, allowed = 0;

  for (Block *block = self->blocks; block < self->blocks + BLOCKS; block++) {
    const double own = misfit (self, block->turns, plane, fit_block (self, block)),
                 range = fabs (block->turns[furthest] + self->orders[furthest]);

    block->is_off |= !(fabs (own) < MAX_MISFIT + MAX_MEAN_MISFIT * range);
    if (block->pixels && !block->is_off) {
      sum += own;
      allowed += MAX_MEAN_MISFIT * fmax (range, 0.5);
    }
  }
  return fabs (sum) <= allowed;
}

static CuvPlanesVerdict
check_rig (Calibration *self)
{
  const int furthest = self->by_distance[self->planes->count - 1];
  CuvMean rate = { 0 };
  bool fits = true;

  for (int plane = 0; plane < self->planes->count; plane++)
    fits = fits && lies_on_the_curve (self, plane, furthest);
  for (Block *block = self->blocks; block < self->blocks + BLOCKS; block++) {
    const Curve curve = fit_block (self, block);
    const double nearness = curve.b * fabs (self->planes->heights[furthest]);

    block->is_off |= !(nearness > LEAST_NEARNESS && nearness < MOST_NEARNESS);
    if (block->pixels && !block->is_off)
      cuv_mean_add (&rate, (float) fabs (curve.a), (float) block->pixels);
  }
  if (!fits || !most_agree (self))
    return (CuvPlanesVerdict){ CUV_PLANES_NO_RIG, .plane = furthest };

  CuvCalibratedRange range = { .turn_height = (float) (1 / cuv_mean_value (rate)) };
  for (int plane = 0; plane < self->planes->count; plane++) {
    range.lowest = fminf (range.lowest, (float) self->planes->heights[plane]);
    range.highest = fmaxf (range.highest, (float) self->planes->heights[plane]);
  }
  return (CuvPlanesVerdict){ .range = range };
}

/* With a b of its own, a pixel would fit even a wrong order. So it is checked with its block's. */
static CuvResponse
fit_pixel (const Calibration *self, int x, int y, double block_b)
{
  const CuvPlanes *planes = self->planes;
  const CuvResponse none = { NAN, NAN };
  double turns[CUV_MAX_CALIBRATION_PLANES];

  if (read_pixel (planes, x, y, turns) < planes->count)
    return none;

  const Sums sums = sum_planes (self, turns, planes->count);
  const Curve usual = fit_with (&sums, block_b), own = fit (&sums);
  for (int plane = 0; plane < planes->count; plane++)
    if (!(fabs (misfit (self, turns, plane, usual)) < MAX_PIXEL_MISFIT))
      return none;
  return (CuvResponse){ (float) own.a, (float) own.b };
}

static void
fit_pixels (Calibration *self, CuvResponse *responses)
{
  double b[BLOCKS];
  CuvMean mean = { 0 };

  for (int i = 0; i < BLOCKS; i++) {
    b[i] = self->blocks[i].is_off ? NAN : fit_block (self, &self->blocks[i]).b;
    if (self->blocks[i].pixels && !self->blocks[i].is_off)
      cuv_mean_add (&mean, (float) b[i], 1);
  }
  for (int y = 0; y < self->planes->height; y++) {
    for (int x = 0; x < self->planes->width; x++) {
      const Block *block = block_at (self, x, y);

      *responses++ =
          fit_pixel (self, x, y, block->pixels ? b[block - self->blocks] : cuv_mean_value (mean));
    }
  }
}

CuvPlanesVerdict
cuv_fit_planes (const CuvPlanes *planes, CuvResponse *responses)
{
  Calibration self = { .planes = planes };

  for (int plane = 0; plane < planes->count; plane++) {
    int rank = plane;

    for (;
         rank && fabs (planes->heights[self.by_distance[rank - 1]]) > fabs (planes->heights[plane]);
         rank--)
      self.by_distance[rank] = self.by_distance[rank - 1];
    self.by_distance[rank] = plane;
  }

  CuvPlanesVerdict verdict = average_blocks (&self);
  for (int rank = 0; !verdict.fault && rank < planes->count; rank++)
    verdict = (CuvPlanesVerdict){ place_plane (&self, rank), .plane = self.by_distance[rank] };
  if (!verdict.fault)
    verdict = check_rig (&self);
  if (!verdict.fault)
    fit_pixels (&self, responses);
  return verdict;
}
