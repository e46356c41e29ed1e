#include "levels/levels.h"
#include "levels/colormap.h"
#include "operation.h"

/* Each runner reads the frames in its own memory. */
typedef struct {
  CuvLevels params;
  const CuvRunner *host;
  const Picture *dark, *flat;
} Job;

static CuvImage
frame_for (const Job *job, const CuvRunner *runner, const Picture *picture)
{
  return !picture ? (CuvImage){ 0 } : runner == job->host ? picture->host : picture->device;
}

static bool
run_levels (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = data;
  CuvLevels params = job->params;

  params.dark = frame_for (job, runner, job->dark);
  params.flat = frame_for (job, runner, job->flat);
  return CUV_RUN (cuv_levels, runner, STATE (runner, CuvLevelsState), &params, src, dst);
}

/* The source is the part of the picture from the parameters' corner on, less a margin. */
typedef struct {
  CuvColormap params;
  int margin[2];
} ColormapJob;

static bool
run_colormap (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const ColormapJob *job = data;
  const CuvColormap *params = &job->params;
  const CuvPlane part = cuv_crop (src->plane[0],
      (CuvRect){ params->x, params->y, src->plane[0].width - params->x - job->margin[0],
          src->plane[0].height - params->y - job->margin[1] });

  return CUV_RUN (cuv_colormap, runner, STATE (runner, CuvColormapState), params, &part, dst);
}

/* Cuts off the first column or row, as an odd roi does. */
static bool
run_odd_levels (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = data;
  const int *odd = job->params.sites.odd;
  const CuvRect rect = { odd[0], odd[1], src->plane[0].width - odd[0],
    src->plane[0].height - odd[1] };
  CuvImage from = *src, to = *dst;

  from.plane[0] = cuv_crop (from.plane[0], rect);
  to.plane[0] = cuv_crop (to.plane[0], rect);
  return run_levels (runner, job, &from, &to);
}

static CuvCurveSettings
plain_settings (const CuvColor *color, double gamma)
{
  const int black = cuv_sites (color, (CuvRect){ 0 }).black;
  const int white = color->limited ? 235 << (color->depth - 8) : (1 << color->depth) - 1;

  return (CuvCurveSettings){ black, black, white, 0.1 * white, 0.9 * white, gamma, { 1.1, 1, 1.2 },
    { 0 } };
}

static CuvCurveSettings
pick_settings (Check *check, const CuvColor *color)
{
  static const double gammas[] = { 1, 1, CUV_MIN_GAMMA, 0.45, 2.2, CUV_MAX_GAMMA },
                      gains[] = { 1, 1, 1, 0, 0.37, 1.1, 2, 300 };
  const int full = (1 << color->depth) - 1;
  CuvCurveSettings settings = plain_settings (color, CHECK_ONE_OF (check, gammas));

  settings.low = check_pick (check, 0, 1) ? settings.black : check_pick (check, 0, 2 * full) / 4.0;
  settings.high = settings.low + check_pick (check, 1, check_pick (check, 0, 3) ? full : 20);
  for (int c = 0; c < 3; c++)
    settings.gains[c] = CHECK_ONE_OF (check, gains);
  return settings;
}

static void
make_frame (Check *check, Picture *picture, const Format *format, Fill fill)
{
  picture_init (picture, format, check->width, check->height, check->rand, false);
  picture_fill (picture, fill, check->rand);
  picture_add_stray_bits (picture, check->rand);
}

static void
check_curve (Check *check, const Format *format, const CuvColor *color, CuvCurveSettings *settings,
    const char *description)
{
  const int frames = check_pick (check, 0, 1) ? 0 : check_pick (check, 1, 3);
  const CuvRect corner = { check_pick (check, 0, check->width > 1),
    check_pick (check, 0, check->height > 1), 0, 0 };
  g_auto (Picture) dark;
  g_auto (Picture) flat;
  Job job = { { .yuv = format->model == CUV_MODEL_YUV, .sites = cuv_sites (color, corner) },
    check->host, frames & 1 ? &dark : NULL, frames & 2 ? &flat : NULL };

  make_frame (check, &dark, format, check_pick (check, 0, 1) ? FILL_NEAR_ZERO : FILL_NOISE);
  make_frame (check, &flat, format, check_pick (check, 0, N_FILLS - 1));
  for (int c = 0; job.flat && c < 3; c++)
    settings->means[c] = check_pick (check, 1, 3 * settings->out_white) / 3.0;
  cuv_curve_plan (&job.params.curve, settings);
  check_operation (check, &(OperationCase){ run_odd_levels, &job, .in = format, .out = format },
      "%s, frames %d, odd %d and %d", description, frames, job.params.sites.odd[0],
      job.params.sites.odd[1]);
}

static void
plan_colormap (Check *check, CuvColormap *params, CuvCurveSettings settings, const Format *out)
{
  settings.out_black = 0;
  settings.out_white = 255;
  cuv_curve_plan (&params->curve, &settings);
  params->yuv = out->model == CUV_MODEL_YUV;
  params->outside = g_rand_int (check->rand);
  for (size_t i = 0; i < G_N_ELEMENTS (params->palette.colors); i++)
    params->palette.colors[i] = g_rand_int (check->rand);
}

static void
check_colormap (
    Check *check, const Format *format, const CuvCurveSettings *settings, const char *description)
{
  static const Format *const outputs[] = { &rgb, &rgba, &rgbp, &nv12, &i420 };
  const Format *out = CHECK_ONE_OF (check, outputs);
  ColormapJob job = { 0 };

  plan_colormap (check, &job.params, *settings, out);
  if (check_pick (check, 0, 1)) {
    job.params.x = check_pick (check, 0, check->width / 2);
    job.params.y = check_pick (check, 0, check->height / 2);
    job.margin[0] = check_pick (check, 0, MIN (check->width - job.params.x - 1, 3));
    job.margin[1] = check_pick (check, 0, MIN (check->height - job.params.y - 1, 3));
  }
  check_operation (check, &(OperationCase){ run_colormap, &job, .in = format, .out = out },
      "%s, to %s at %d,%d, margins %d and %d", description, out->name, job.params.x, job.params.y,
      job.margin[0], job.margin[1]);
}

static void
check_levels (Check *check)
{
  const Format *format = check_format (check);
  const CuvColor color = check_pick_color (check, format);
  CuvCurveSettings settings = pick_settings (check, &color);
  g_autofree char *description = g_strdup_printf ("limited %d, gains %g %g %g, %g to %g, gamma %g",
      color.limited, settings.gains[0], settings.gains[1], settings.gains[2], settings.low,
      settings.high, settings.gamma);

  if (check->index % 3 == 2 && format->model != CUV_MODEL_RGB)
    check_colormap (check, format, &settings, description);
  else
    check_curve (check, format, &color, &settings, description);
}

static void
bench_curve (Check *check, const char *name, const Format *format, double gamma, bool frames)
{
  const CuvColor color = check_usual_color (format);
  CuvCurveSettings settings = plain_settings (&color, gamma);
  Job job = { { .yuv = format->model == CUV_MODEL_YUV,
                  .sites = cuv_sites (&color, (CuvRect){ 0 }) },
    check->host, NULL, NULL };
  const BenchRow row = { name, run_levels, &job, format, format, FILL_NATURAL, NULL, 0 };

  if (!bench_wants (check, name))
    return;
  for (int c = 0; frames && c < 3; c++)
    settings.means[c] = settings.out_white / 2.0;
  cuv_curve_plan (&job.params.curve, &settings);
  if (!frames) {
    bench_row (check, &row);
    return;
  }

  g_auto (Picture) dark;
  g_auto (Picture) flat;
  picture_init (&dark, format, check->width, check->height, NULL, false);
  picture_init (&flat, format, check->width, check->height, NULL, false);
  picture_fill (&dark, FILL_NEAR_ZERO, check->rand);
  picture_fill (&flat, FILL_NATURAL, check->rand);
  job.dark = &dark;
  job.flat = &flat;
  bench_row (check, &row);
}

static void
bench_colormap (Check *check, const char *name, const Format *in, const Format *out)
{
  const CuvColor color = check_usual_color (in);
  ColormapJob job = { 0 };

  plan_colormap (check, &job.params, plain_settings (&color, 1), out);
  bench_row (check, &(BenchRow){ name, run_colormap, &job, in, out, FILL_NATURAL, NULL, 0 });
}

static void
bench_levels (Check *check)
{
  bench_curve (check, "Levels, GRAY8", &gray8, 2.2, false);
  bench_curve (check, "Levels, NV12", &nv12, 2.2, false);
  bench_curve (check, "Levels, GRAY16", &gray16, 2.2, false);
  bench_curve (check, "Levels, RGB", &rgb, 2.2, false);
  bench_curve (check, "Levels, P010", &p010, 2.2, false);
  bench_curve (check, "Levels without gamma, GRAY16", &gray16, 1, false);
  bench_curve (check, "Dark and flat, GRAY8", &gray8, 1, true);
  bench_curve (check, "Dark and flat, NV12", &nv12, 1, true);
  bench_curve (check, "Dark and flat, GRAY16", &gray16, 1, true);
  bench_curve (check, "Dark and flat, RGB", &rgb, 1, true);
  bench_colormap (check, "Colour map, GRAY8 to RGB", &gray8, &rgb);
  bench_colormap (check, "Colour map, GRAY16 to RGB", &gray16, &rgb);
  bench_colormap (check, "Colour map, GRAY16 to NV12", &gray16, &nv12);
}

CHECK_OPERATION (levels)
