/* Takes points and boxes through a warp. A box goes against the direction of the map: its outline
 * is undistorted, projected, and cut to the output before the division, where a horizon does no
 * harm. */
#include "warp/map.h"
#include "warp/matrix.h"

#define SLACK 0.01 /* In pixels. Rounding errors must not add a row to a box. */
#define PIECES 16 /* Of a side that a lens bends. */

typedef struct {
  double low[2], high[2];
} Extent;

static void
include (Extent *extent, double x, double y)
{
  *extent = (Extent){ { fmin (extent->low[0], x), fmin (extent->low[1], y) },
    { fmax (extent->high[0], x), fmax (extent->high[1], y) } };
}

static void
distort (const CuvWarpMap *map, double x, double y, double result[2])
{
  float across = (float) x, down = (float) y;

  cuv_distort (map, 1, &across, &down);
  result[0] = across;
  result[1] = down;
}

/* Newton's method, outwards from the axis. Fails where no ray reaches the point. */
static bool
undistort (const CuvWarpMap *map, double point[2])
{
  double x = 0, y = 0;

  for (int i = 0; i < 40; i++) {
    const double step = 1e-3 * (1 + x * x + y * y);
    double at[2], right[2], below[2];

    distort (map, x, y, at);
    distort (map, x + step, y, right);
    distort (map, x, y + step, below);

    const double dx = point[0] - at[0], dy = point[1] - at[1];
    const double a = right[0] - at[0], b = below[0] - at[0], c = right[1] - at[1],
                 d = below[1] - at[1];
    const double move_x = step * (d * dx - b * dy) / (a * d - b * c),
                 move_y = step * (a * dy - c * dx) / (a * d - b * c);
    /* A long move could cross the radius at which the model folds back. */
    const double share = fmin (1, 0.5 * (1 + hypot (x, y)) / hypot (move_x, move_y));

    if (!(a * d > b * c))
      return false;
    x += share * move_x;
    y += share * move_y;
    if (hypot (dx, dy) < SLACK) {
      point[0] = x;
      point[1] = y;
      return true;
    }
  }
  return false;
}

/* Adds the part inside `output` of the line between two homogeneous points, where their last
 * coordinate has this sign. */
static void
include_line (Extent *extent, const Extent *output, const double *a, const double *b, int sign)
{
  double ends[2] = { 0, 1 };

  for (int side = 0; side < 4; side++) {
    const int axis = side % 2, inwards = side < 2 ? sign : -sign;
    const double edge = side < 2 ? output->low[axis] : output->high[axis];
    const double from = inwards * (a[axis] - edge * a[2]), to = inwards * (b[axis] - edge * b[2]);

    if (from < 0 && to < 0)
      return;
    if (from < 0)
      ends[0] = fmax (ends[0], from / (from - to));
    if (to < 0)
      ends[1] = fmin (ends[1], from / (from - to));
  }
  for (int i = 0; i < 2 && ends[0] <= ends[1]; i++) {
    const double t = ends[i], w = a[2] + t * (b[2] - a[2]);

    include (extent, (a[0] + t * (b[0] - a[0])) / w, (a[1] + t * (b[1] - a[1])) / w);
  }
}

/* Returns whether all of the outline could be undistorted. */
static bool
include_outline (Extent *extent, const Extent *output, const CuvWarp *params, const Extent *box)
{
  const CuvWarpMap map = cuv_warp_map (params, 0);
  const int pieces = map.lens == CUV_LENS_NONE ? 1 : PIECES;
  double matrix[9], to_output[9], last[3] = { 0 };
  bool whole = true, has_last = false;

  cuv_warp_matrix (params, matrix);
  if (!cuv_matrix_invert (matrix, to_output))
    return false;
  for (int i = 0; i <= 4 * pieces; i++) {
    const int steps[] = { cuv_clamp (i, 0, pieces) - cuv_clamp (i - 2 * pieces, 0, pieces),
      cuv_clamp (i - pieces, 0, pieces) - cuv_clamp (i - 3 * pieces, 0, pieces) };
    double point[2], next[3];

    for (int axis = 0; axis < 2; axis++)
      point[axis] = box->low[axis] + (box->high[axis] - box->low[axis]) * steps[axis] / pieces;

    const bool found = map.lens == CUV_LENS_NONE || undistort (&map, point);
    cuv_matrix_apply (to_output, point[0], point[1], next);
    for (int sign = -1; sign <= 1 && found && has_last; sign += 2)
      include_line (extent, output, last, next, sign);
    memcpy (last, next, sizeof last);
    has_last = found;
    whole = whole && found;
  }
  return whole;
}

/* Adds those points of a grid over the output that come from inside the box. */
static void
include_grid (
    Extent *extent, const Extent *output, const CuvWarp *params, const Extent *box, int cells)
{
  const CuvWarpMap map = cuv_warp_map (params, 0);

  for (int j = 0; j <= cells; j++)
    for (int i = 0; i <= cells; i++) {
      const double column = output->low[0] + (output->high[0] - output->low[0]) * i / cells,
                   row = output->low[1] + (output->high[1] - output->low[1]) * j / cells;
      float x, y;

      cuv_warp_positions (&map, (float) column, (float) row, 1, &x, &y);
      if (x > box->low[0] && x < box->high[0] && y > box->low[1] && y < box->high[1])
        include (extent, column, row);
    }
}

static Extent
extent_of (CuvRect rect)
{
  return (Extent){ { rect.x - 0.5, rect.y - 0.5 },
    { rect.x - 0.5 + rect.width, rect.y - 0.5 + rect.height } };
}

bool
cuv_warp_box (const CuvWarp *params, int width, int height, CuvRect *box)
{
  const Extent from = extent_of (*box), output = extent_of ((CuvRect){ 0, 0, width, height });
  Extent to = { { width, height }, { -1, -1 } };
  int first[2], end[2];

  /* A whole outline misses only the output's corners. */
  include_grid (
      &to, &output, params, &from, include_outline (&to, &output, params, &from) ? 1 : 2 * PIECES);
  for (int axis = 0; axis < 2; axis++) {
    first[axis] = (int) floor (fmax (to.low[axis], output.low[axis]) + 0.5 + SLACK);
    end[axis] = (int) ceil (fmin (to.high[axis], output.high[axis]) + 0.5 - SLACK);
  }
  *box = (CuvRect){ first[0], first[1], end[0] - first[0], end[1] - first[1] };
  return box->width > 0 && box->height > 0;
}

void
cuv_warp_source_point (const CuvWarp *params, double *x, double *y)
{
  const CuvWarpMap map = cuv_warp_map (params, 0);
  float across, down;

  cuv_warp_positions (&map, (float) *x, (float) *y, 1, &across, &down);
  *x = across;
  *y = down;
}
