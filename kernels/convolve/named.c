#include "convolve/named.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The neighbour in each direction. */
static const struct {
  int x, y;
} towards[8] = { { 0, -1 }, { 1, -1 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { -1, 1 }, { -1, 0 },
  { -1, -1 } };

int
cuv_named_filter_side (const CuvNamedFilter *named, int depth)
{
  const int size = named->size ? named->size
      : named->sigma > 0       ? (int) lrint ((depth > 8 ? 8 : 6) * named->sigma + 1) | 1
                               : 3;

  switch (named->filter) {
    case CUV_FILTER_GAUSSIAN:
    case CUV_FILTER_BOX:
    case CUV_FILTER_UNSHARP:
      return size;
    case CUV_FILTER_MATCHED_EDGE:
      return named->direction % 2 ? size + 2 : size < 3 ? 3 : size;
    default:
      return 3;
  }
}

static void
set_smoothing (CuvConvolve *params, const CuvNamedFilter *named, int size)
{
  /* Without a sigma, OpenCV takes the small Gaussians from a table. From the centre outwards: */
  static const double table[5][5] = { { 1 }, { 2, 1 }, { 6, 4, 1 }, { 18, 14, 7, 2 },
    { 60, 51, 30, 13, 4 } };
  const int radius = size / 2;
  const double sigma = named->sigma > 0 ? named->sigma : 0.15 * size + 0.35;
  double sum = 0;

  for (int i = 0; i < size; i++) {
    const double z = (i - radius) / sigma;

    params->across[i] = params->down[i] = named->filter == CUV_FILTER_BOX ? 1
        : named->sigma == 0 && radius < 5 ? table[radius][abs (i - radius)]
                                          : exp (-z * z / 2);
    sum += params->across[i];
  }
  cuv_convolve_set_weights (params, size, size, NULL, sum * sum);

  if (named->filter == CUV_FILTER_UNSHARP) {
    for (int i = 0; i < size; i++)
      params->across[i] *= -named->amount;
    params->middle = (1 + named->amount) * params->divisor;
  }
}

static void
set_matched_edge (CuvConvolve *params, const CuvNamedFilter *named, int depth, double *weights)
{
  const int length = cuv_named_filter_side (
      &(CuvNamedFilter){ .size = named->size, .sigma = named->sigma }, depth);
  const int dx = towards[named->direction].x, dy = towards[named->direction].y;
  const int reach_x = abs (dx) + abs (dy) * (length / 2), width = 2 * reach_x + 1;
  const int reach_y = abs (dy) + abs (dx) * (length / 2), height = 2 * reach_y + 1;

  memset (weights, 0, sizeof *weights * width * height);
  for (int along = -length / 2; along <= length / 2; along++)
    for (int side = -1; side <= 1; side += 2)
      weights[(reach_y + side * dy + along * dx) * width + reach_x + side * dx - along * dy] = side;
  cuv_convolve_set_weights (params, width, height, weights, length);
}

static void
set_3x3 (CuvConvolve *params, const CuvNamedFilter *named, double *weights)
{
  const double a = named->amount;
  /* The centre, then its neighbours in the order of `towards`. */
  const double rings[][9] = {
    [CUV_FILTER_SHARPEN] = { 1 + 4 * a, -a, 0, -a, 0, -a, 0, -a, 0 },
    [CUV_FILTER_HIGHPASS] = { 9, -1, -1, -1, -1, -1, -1, -1, -1 },
    [CUV_FILTER_EMBOSS] = { 1, -1, 0, 1, 2, 1, 0, -1, -2 },
    [CUV_FILTER_LAPLACIAN] = { -4, 1, 0, 1, 0, 1, 0, 1, 0 },
    [CUV_FILTER_SOBEL_X] = { 0, 0, 1, 2, 1, 0, -1, -2, -1 },
    [CUV_FILTER_SOBEL_Y] = { 0, -2, -1, 0, 1, 2, 1, 0, -1 },
    [CUV_FILTER_SOBEL] = { 0, 0, 1, 2, 1, 0, -1, -2, -1 },
    [CUV_FILTER_SHIFT_DIFFERENCE] = { 1, -1 },
    [CUV_FILTER_COMPASS] = { -2, 1, 1, 1, -1, -1, -1, 1, 1 },
  };
  const int turn = named->filter >= CUV_FILTER_SHIFT_DIFFERENCE ? named->direction : 0;

  weights[4] = rings[named->filter][0];
  for (int i = 0; i < 8; i++)
    weights[4 + 3 * towards[(i + turn) % 8].y + towards[(i + turn) % 8].x] =
        rings[named->filter][1 + i];
  cuv_convolve_set_weights (params, 3, 3, weights, 1);
  params->gradient = named->filter == CUV_FILTER_SOBEL;
}

void
cuv_convolve_set_named (CuvConvolve *params, const CuvNamedFilter *named, int depth, double *room)
{
  if (named->filter <= CUV_FILTER_BOX || named->filter == CUV_FILTER_UNSHARP)
    set_smoothing (params, named, cuv_named_filter_side (named, depth));
  else if (named->filter == CUV_FILTER_MATCHED_EDGE)
    set_matched_edge (params, named, depth, room);
  else
    set_3x3 (params, named, room);
}
