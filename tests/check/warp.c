#include <math.h>

#include "align/pose.h"
#include "operation.h"
#include "warp/matrix.h"
#include "warp/warp.h"
#include "warps.h"

static const char *const methods[] = { "nearest", "linear", "bicubic" };

typedef struct {
  CuvWarp warp;
  const Picture *backdrop; /* Or NULL. */
  const CuvRunner *host;
} Job;

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = params;
  CuvWarp warp = job->warp;

  if (job->backdrop)
    warp.backdrop = runner == job->host ? job->backdrop->host : job->backdrop->device;
  return CUV_RUN (cuv_warp, runner, &warp, src, dst);
}

static double
around_zero (Check *check, double limit)
{
  return g_rand_double_range (check->rand, -limit, limit);
}

static CuvWarp
neutral_warp (const CuvColor *color)
{
  return (CuvWarp){ .to_source = { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
    .method = CUV_WARP_LINEAR,
    .border = CUV_BORDER_ZERO,
    .halved = { color->halved[0], color->halved[1] },
    .cosited = { color->cosited[0], color->cosited[1] } };
}

/* Mostly a turn about the centres. Some have a horizon, and some positions that floats cannot hold.
 */
static void
pick_matrix (Check *check, const int out[2], double m[9])
{
  static const double angles[] = { 0, 0.1, 0.1, G_PI }, scales[] = { 1, 1, 1, 0.8, 0.1, 1.7, 5 },
                      tilts[] = { 0, 0, 0, 0.2, 4 }, extremes[] = { 1e6, -1e12, 1e37, 1e300, NAN };
  const double angle = around_zero (check, 1) * CHECK_ONE_OF (check, angles),
               scale = CHECK_ONE_OF (check, scales), tilt = CHECK_ONE_OF (check, tilts);
  const double centred[9] = { 1, 0, -out[0] / 2.0, 0, 1, -out[1] / 2.0, 0, 0, 1 };
  const double turn[9] = { scale * cos (angle), -scale * sin (angle), 0, scale * sin (angle),
    scale * cos (angle), 0, around_zero (check, 1) * tilt / out[0],
    around_zero (check, 1) * tilt / out[1], 1 };
  const double placed[9] = { 1, 0, check->width / 2.0 + check_pick (check, -12, 12) / 4.0, 0, 1,
    check->height / 2.0 + check_pick (check, -12, 12) / 4.0, 0, 0, 1 };

  cuv_matrix_multiply (turn, centred, m);
  cuv_matrix_multiply (placed, m, m);
  if (check_pick (check, 0, 15) == 0)
    m[check_pick (check, 0, 8)] = CHECK_ONE_OF (check, extremes);
  if (check_pick (check, 0, 20) == 0)
    memcpy (m + 6, (double[]){ 0.25, 0, -1 }, 3 * sizeof *m); /* A column is on the horizon. */
}

static CuvLens
pick_lens (Check *check)
{
  const double focal = hypot (check->width, check->height) * (0.5 + around_zero (check, 0.35));
  CuvLens lens = { check_pick (check, CUV_LENS_STANDARD, CUV_LENS_FISHEYE),
    { focal, 0, check->width * 0.48, 0, focal * 1.02, check->height * 0.53, 0, 0, 1 }, { 0 },
    1 + around_zero (check, 0.5) };

  for (int i = check_pick (check, 0, 1) ? 4 : 7; i >= 0; i--)
    lens.distortion[i] = around_zero (check, i == 2 || i == 3 ? 0.02 : 0.3);
  return lens;
}

static void
check_warp (Check *check)
{
  static const CuvBorder borders[] = { CUV_BORDER_ZERO, CUV_BORDER_REPLICATE,
    CUV_BORDER_REFLECT101 };
  const Format *format = check_pick (check, 0, 12) ? check_format (check) : &rgba64;
  const CuvColor color = check_pick_color (check, format);
  const int full = (1 << format->depth) - 1;
  Job job = { neutral_warp (&color), NULL, check->host };
  CuvWarp *warp = &job.warp;
  OperationCase operation = { run, &job, .in = format, .out = format };
  int *out = operation.out_size;
  g_auto (Picture) backdrop = { 0 };

  check_limit_area (check, check->light ? 6000 : 50000);
  out[0] = check_pick (check, 0, 2) ? check->width : check_pick (check, 1, 150);
  out[1] = out[0] == check->width ? check->height : check_pick (check, 1, check->light ? 40 : 150);
  pick_matrix (check, out, warp->to_source);
  if (check_pick (check, 0, 2) == 0)
    warp->lens = pick_lens (check);
  warp->method = check->index % 2 ? CUV_WARP_LINEAR : check_pick (check, 0, CUV_WARP_BICUBIC);
  warp->border = CHECK_ONE_OF (check, borders);
  warp->relights = check_pick (check, 0, 3) == 0;
  warp->gain = (float) (1 + around_zero (check, 0.5));
  for (int i = 0; i < CUV_MAX_PLANES; i++) {
    warp->offset[i] = (float) around_zero (check, full / 4.0);
    for (int c = 0; c < 4; c++)
      warp->fill[i][c] = check_pick (check, 0, full);
  }
  if (check_pick (check, 0, 3) == 0) {
    picture_init (&backdrop, format, out[0], out[1], check->rand, false);
    picture_fill (&backdrop, FILL_NOISE, check->rand);
    job.backdrop = &backdrop;
  }

  const double *m = warp->to_source;
  check_operation (check, &operation,
      "%s to %dx%d, matrix %g %g %g; %g %g %g; %g %g %g, lens %d, border %d, backdrop %d, relights %d",
      methods[warp->method], out[0], out[1], m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8],
      warp->lens.model, warp->border, job.backdrop != NULL, warp->relights);
}

typedef enum {
  AFFINE,
  PERSPECTIVE,
  TURN, /* By 15 degrees, with black corners. */
  LENS,
  FISHEYE
} Kind;

static void
bench_kind (Check *check, Kind kind, CuvWarpMethod method, const Format *format)
{
  static const char *const kinds[] = { "affine", "perspective", "with borders", "lens", "fisheye" };
  const gboolean linear = method == CUV_WARP_LINEAR;
  g_autofree char *name = g_strdup_printf ("Warp, %s, %s%s%s", kinds[kind],
      linear ? "" : methods[method], linear ? "" : ", ", format->name);
  const CuvColor color = check_usual_color (format);
  const double x = check->width / 2.0, y = check->height / 2.0, focal = hypot (x, y);
  const bool has_peer =
      linear && kind != FISHEYE && kind != TURN && (format == &gray8 || format == &rgb);
  Job job = { neutral_warp (&color), NULL, NULL };
  double matrix[3][3];

  job.warp.method = method;
  bench_matrix (check->width, check->height, kind == PERSPECTIVE, matrix);
  if (kind <= PERSPECTIVE)
    cuv_matrix_invert ((const double *) matrix, job.warp.to_source);
  else if (kind == TURN)
    cuv_pose_matrix ((CuvPose){ 0, 0, G_PI / 12, 1 },
        &(CuvCanvas){ check->width, check->height, 1 }, job.warp.to_source);
  else
    job.warp.lens = (CuvLens){ kind == LENS ? CUV_LENS_STANDARD : CUV_LENS_FISHEYE,
      { focal, 0, x, 0, focal, y, 0, 0, 1 }, { BARREL }, 1 };
  bench_row (check,
      &(BenchRow){ name, run, &job, format, format, FILL_NATURAL,
          !has_peer          ? NULL
              : kind == LENS ? "remap"
                             : "warp",
          kind == PERSPECTIVE });
}

static void
bench_warp (Check *check)
{
  for (Kind kind = AFFINE; kind <= FISHEYE; kind++) {
    bench_kind (check, kind, CUV_WARP_LINEAR, &gray8);
    bench_kind (check, kind, CUV_WARP_LINEAR, &rgb);
  }
  bench_kind (check, AFFINE, CUV_WARP_LINEAR, &nv12);
  bench_kind (check, LENS, CUV_WARP_LINEAR, &nv12);
  bench_kind (check, LENS, CUV_WARP_LINEAR, &p010);
  bench_kind (check, AFFINE, CUV_WARP_BICUBIC, &gray8);
  bench_kind (check, AFFINE, CUV_WARP_BICUBIC, &rgb);
}

CHECK_OPERATION (warp)
