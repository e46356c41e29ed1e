#include "histeq/histeq.h"
#include "operation.h"

typedef struct {
  CuvHisteq params;
  const Format *format;
  bool scale_chroma;
} Job;

static bool
run (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = data;
  const CuvImage components = split_components (job->format, src, src->plane[0].width);
  CuvHisteqState *state = STATE (runner, CuvHisteqState);
  CuvColor color = check_usual_color (job->format);

  color.limited = job->params.limited;

  const CuvSites sites = cuv_sites (&color, (CuvRect){ 0 });
  const CuvRelight relight = { job->scale_chroma, sites.black };
  if (job->format->model == CUV_MODEL_YUV && job->scale_chroma)
    return cuv_histeq_yuv (runner, state, &job->params, &sites, src, dst);
  if (job->format->model != CUV_MODEL_RGB)
    return CUV_RUN (cuv_histeq, runner, state, &job->params, src, dst);
  return cuv_histeq_rgb (runner, state, &job->params, &relight, &components, src, dst);
}

static void
check_histeq (Check *check)
{
  static const CuvHisteqMode modes[] = { CUV_HISTEQ_GLOBAL, CUV_HISTEQ_CLAHE, CUV_HISTEQ_STRETCH,
    CUV_HISTEQ_CLAHE };
  static const double limits[] = { 0, 0.01, 2, 2, 5, 40, 1000, 1e6 };
  static const double strengths[] = { 1, 1, 0.5, 0.317 }, smoothings[] = { 0, 0, 0, 0.5, 0.9, 1 };
  static const int tiles[] = { 1, 2, 3, 8, 8, 8, 13, CUV_HISTEQ_MAX_TILES };
  Job job = { { .mode = modes[check->index % 4] }, check_format (check),
    check_pick (check, 0, 2) == 0 };
  CuvHisteq *params = &job.params;
  Format camera = gray16;

  /* The number of levels chooses the kernels. */
  camera.depth = check_pick (check, 8, 15);
  if (check->index % 5 == 0)
    job.format = &camera;
  params->limited = check_pick (check, 0, 1);
  params->clip_limit = CHECK_ONE_OF (check, limits);
  params->low_percentile = check_pick (check, 0, 1) ? 0 : check_pick (check, 1, 49);
  params->high_percentile = check_pick (check, 0, 1) ? 100 : check_pick (check, 50, 99);
  params->strength = CHECK_ONE_OF (check, strengths);
  params->smoothing = CHECK_ONE_OF (check, smoothings);
  params->tiles_x = CHECK_ONE_OF (check, tiles);
  params->tiles_y = CHECK_ONE_OF (check, tiles);
  while (params->tiles_x * params->tiles_y > (check->light ? 6 : (1 << 20) >> job.format->depth))
    *(params->tiles_x > params->tiles_y ? &params->tiles_x : &params->tiles_y) /= 2;

  cuv_history_drop (&STATE (check->host, CuvHisteqState)->history);
  cuv_history_drop (&STATE (check->device, CuvHisteqState)->history);
  check_operation (check,
      &(OperationCase){ run, &job, .in = job.format, .out = job.format,
          .more_frames = params->smoothing ? 2 : 0 },
      "mode %d, limited %d, clip %g, %dx%d tiles, percentiles %g and %g, strength %g, smoothing %g, "
      "chroma %d",
      params->mode, params->limited, params->clip_limit, params->tiles_x, params->tiles_y,
      params->low_percentile, params->high_percentile, params->strength, params->smoothing,
      job.scale_chroma);
}

static void
bench_histeq (Check *check)
{
  static const char *const modes[] = { "Equalise", "CLAHE", "Stretch" };
  static const struct {
    const char *name;
    const Format *format;
    Fill fill;
    double smoothing;
  } rows[] = {
    { "GRAY8", &gray8, FILL_NATURAL, 0 },
    { "GRAY8, noise", &gray8, FILL_NOISE, 0 },
    { "GRAY8, flat", &gray8, FILL_FLAT, 0 },
    { "GRAY8, smoothing", &gray8, FILL_NATURAL, 0.9 },
    { "P010", &p010, FILL_NATURAL, 0 },
    { "GRAY16", &gray16, FILL_NATURAL, 0 },
    { "GRAY16, flat", &gray16, FILL_FLAT, 0 },
    { "RGB", &rgb, FILL_NATURAL, 0 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (rows); i++) {
    for (CuvHisteqMode mode = CUV_HISTEQ_GLOBAL; mode <= CUV_HISTEQ_STRETCH; mode++) {
      g_autofree char *name = g_strconcat (modes[mode], ", ", rows[i].name, NULL);
      const Format *format = rows[i].format;
      const Job job = { { mode, format != &rgb, 2, 8, 8, 1, 99, 1, rows[i].smoothing }, format,
        false };

      bench_row (check, &(BenchRow){ name, run, &job, format, format, rows[i].fill, NULL, 0 });
    }
  }

  const Job yuv = { { CUV_HISTEQ_GLOBAL, true, 2, 8, 8, 1, 99, 1, 0 }, &nv12, true },
            colors = { { CUV_HISTEQ_GLOBAL, false, 2, 8, 8, 1, 99, 1, 0 }, &rgb, true };
  bench_row (check,
      &(BenchRow){
          "Equalise, NV12, chroma=scale", run, &yuv, &nv12, &nv12, FILL_NATURAL, NULL, 0 });
  bench_row (check,
      &(BenchRow){
          "Equalise, RGB, chroma=scale", run, &colors, &rgb, &rgb, FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (histeq)
