#include "align/pose.h"

#include <math.h>
#include <string.h>

/* How far the steady path may stay behind a fast pan: a share of a side, radians, or of the scale.
 */
#define MOST_LAG 0.125

typedef struct {
  int count;
  double corner[16][2];
} Polygon;

void
cuv_pose_matrix (CuvPose pose, const CuvCanvas *canvas, double matrix[9])
{
  const double x = (canvas->width - 1) / 2.0, y = (canvas->height - 1) / 2.0;
  const double along = pose.scale * cos (pose.angle), across = pose.scale * sin (pose.angle);
  const double xy = -across / canvas->shape, yx = across * canvas->shape;
  const double rows[9] = { along, xy, pose.x + x - along * x - xy * y, yx, along,
    pose.y + y - yx * x - along * y, 0, 0, 1 };

  memcpy (matrix, rows, sizeof rows);
}

/* The part where sign * (row . (x, y, 1)) is at most `limit`. */
static Polygon
cut (const Polygon *polygon, const double row[3], double sign, double limit)
{
  Polygon part = { 0 };

  for (int i = 0; i < polygon->count; i++) {
    const double *a = polygon->corner[i], *b = polygon->corner[(i + 1) % polygon->count];
    const double from = sign * (row[0] * a[0] + row[1] * a[1] + row[2]) - limit,
                 to = sign * (row[0] * b[0] + row[1] * b[1] + row[2]) - limit;

    if (from <= 0)
      memcpy (part.corner[part.count++], a, sizeof *part.corner);
    if ((from <= 0) != (to <= 0)) {
      for (int axis = 0; axis < 2; axis++)
        part.corner[part.count][axis] = a[axis] + (b[axis] - a[axis]) * from / (from - to);
      part.count++;
    }
  }
  return part;
}

double
cuv_pose_coverage (CuvPose pose, const CuvCanvas *canvas)
{
  const double ends[] = { canvas->width - 0.5, canvas->height - 0.5 };
  Polygon left = { 4,
    { { -0.5, -0.5 }, { ends[0], -0.5 }, { ends[0], ends[1] }, { -0.5, ends[1] } } };
  double matrix[9], area = 0;

  cuv_pose_matrix (pose, canvas, matrix);
  for (int axis = 0; axis < 2; axis++) {
    left = cut (&left, matrix + 3 * axis, -1, 0.5);
    left = cut (&left, matrix + 3 * axis, 1, ends[axis]);
  }
  for (int i = 0; i < left.count; i++) {
    const double *a = left.corner[i], *b = left.corner[(i + 1) % left.count];

    area += (a[0] * b[1] - a[1] * b[0]) / 2;
  }
  return area / ((double) canvas->width * canvas->height);
}

static CuvPose
followed_by (CuvPose first, CuvPose second, const CuvCanvas *canvas)
{
  double m[9];

  cuv_pose_matrix (second, canvas, m);
  return (CuvPose){ second.x + m[0] * first.x + m[1] * first.y,
    second.y + m[3] * first.x + m[4] * first.y, first.angle + second.angle,
    first.scale * second.scale };
}

CuvPose
cuv_pose_inverse (CuvPose pose, const CuvCanvas *canvas)
{
  return followed_by (
      (CuvPose){ -pose.x, -pose.y, 0, 1 }, (CuvPose){ 0, 0, -pose.angle, 1 / pose.scale }, canvas);
}

static double
blend (double own, double target, double keep, double limit)
{
  return fmax (-limit, fmin (keep * own + (1 - keep) * target, limit));
}

static CuvPose
approach (CuvPose own, CuvPose target, double keep, const CuvCanvas *canvas)
{
  return (CuvPose){ blend (own.x, target.x, keep, MOST_LAG * canvas->width),
    blend (own.y, target.y, keep, MOST_LAG * canvas->height),
    blend (own.angle, target.angle, keep, MOST_LAG),
    1 + blend (own.scale - 1, target.scale - 1, keep, MOST_LAG) };
}

/* Both means are kept relative to the frame, so nothing grows during a long pan. */
CuvPose
cuv_steady (CuvPath *path, CuvPose step, double smoothing, const CuvCanvas *canvas)
{
  path->once = approach (followed_by (path->once, step, canvas), CUV_UNMOVED, smoothing, canvas);
  path->twice = approach (followed_by (path->twice, step, canvas), path->once, smoothing, canvas);
  return path->twice;
}
