#include "debayer/frame.h"
#include "operation.h"

#define MAX_PIXELS 150000

typedef struct {
  CuvDebayerFrame params;
  const Format *out;
} Job;

static bool
run (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = data;
  const CuvImage to = split_components (job->out, dst, dst->plane[0].width);

  return cuv_debayer_frame (
      runner, STATE (runner, CuvDebayerFrameState), &job->params, src->plane, &to);
}

static CuvRect
whole_frame (const Check *check)
{
  return (CuvRect){ 0, 0, check->width, check->height };
}

static Job
plan (CuvDebayerSettings settings, CuvRect region, const Format *in, const Format *out)
{
  const CuvColor color = check_usual_color (out);
  Job job = { .out = out };

  settings.in_depth = in->depth;
  cuv_debayer_frame_plan (&job.params, settings, region, &color);
  return job;
}

static void
pick_corrections (Check *check, CuvDebayerSettings *settings, const Format *in)
{
  static const double gammas[] = { CUV_MIN_GAMMA, 0.45, 2.2, CUV_MAX_GAMMA },
                      gains[] = { 1, 0, 0.37, 1.1, 2, CUV_MAX_GAIN };
  const int steps = check_pick (check, 1, 15);

  if (steps & 1)
    settings->black = check_pick (check, 0, (1 << in->depth) - 2) >> check_pick (check, 0, 4);
  for (int c = 0; steps & 2 && c < 3; c++)
    settings->gains[c] = CHECK_ONE_OF (check, gains);
  for (int i = 0; steps & 4 && i < 9; i++)
    settings->matrix[i / 3][i % 3] += check_pick (check, -700, 700) / 1000.0;
  if (steps & 8)
    settings->gamma = CHECK_ONE_OF (check, gammas);
}

static CuvRect
pick_region (Check *check)
{
  const int x = check_pick (check, 0, check->width / 2),
            y = check_pick (check, 0, check->height / 2);

  return (CuvRect){ x, y, check_pick (check, 1, check->width - x),
    check_pick (check, 1, check->height - y) };
}

/* Random planes are seldom all aligned, so the packed kernel needs a decoder's. */
static void
check_packed (Check *check)
{
  static const Format *const outputs[] = { &rgb, &bgr, &rgba, &bgra, &rgbp };
  const CuvDebayerSettings settings = { CUV_DEBAYER_NEUTRAL, .method = CUV_DEBAYER_BILINEAR,
    .pattern = check->index % 4 };
  const CuvRect all = { 0, 0, cuv_div_up (check->width, 16) * 16, check->height };
  const Job job = plan (settings, all, &gray8, outputs[check->index % G_N_ELEMENTS (outputs)]);
  g_autofree char *text = g_strdup_printf (
      "aligned, %d wide, pattern %d, to %s", all.width, settings.pattern, job.out->name);
  g_auto (Picture) src;
  g_auto (Picture) dst;

  picture_init (&src, &gray8, all.width, all.height, NULL, false);
  picture_init (&dst, job.out, all.width, all.height, NULL, true);
  picture_fill (&src, FILL_NOISE, check->rand);
  picture_poison (&dst);
  if (!run (check->host, &job, &src.host, &dst.host) ||
      !run (check->device, &job, &src.device, &dst.device))
    g_error ("%s: %s%s", text, check->host->error, check->device->error);

  g_autofree char *problem = picture_compare (&dst, 0);
  if (problem)
    check_fail (check, &gray8, FILL_NOISE, text, problem);
}

static void
check_debayer (Check *check)
{
  static const Format *const inputs[] = { &gray8, &gray8, &gray12, &gray16 };
  static const Format *const outputs[] = { &rgb, &bgr, &rgba, &bgra, &rgbp, &rgbp10, &rgbp16,
    &rgba64, &nv12 };
  const Format *in = CHECK_ONE_OF (check, inputs);
  const Format *out = outputs[check->index % G_N_ELEMENTS (outputs)];
  CuvDebayerSettings settings = { CUV_DEBAYER_NEUTRAL, .method = check->index % 2 };

  check_limit_area (check, MAX_PIXELS);
  settings.pattern = check_pick (check, 0, 3);
  settings.linear_light = check_pick (check, 0, 2) == 0;
  settings.big_endian = in->depth > 8 && check_pick (check, 0, 3) == 0;
  if (check_pick (check, 0, 2))
    pick_corrections (check, &settings, in);

  const CuvRect region = check_pick (check, 0, 3) ? whole_frame (check) : pick_region (check);
  const Job job = plan (settings, region, in, out);
  check_operation (check, &(OperationCase){ run, &job, .in = in, .out = out },
      "to %s, method %d, pattern %d, big-endian %d, region %d,%d,%d,%d, black %d, gains %g %g %g, "
      "mixes %d, gamma %g, linear %d",
      out->name, settings.method, settings.pattern, settings.big_endian, region.x, region.y,
      region.width, region.height, settings.black, settings.gains[0], settings.gains[1],
      settings.gains[2], job.params.debayer.mixes, settings.gamma, settings.linear_light);
  check_packed (check);
}

static void
bench_methods (Check *check, const char *what, CuvDebayerSettings settings, const Format *in,
    const Format *out, const char *peer)
{
  static const char *const methods[] = {
    [CUV_DEBAYER_BILINEAR] = "bilinear", [CUV_DEBAYER_DIRECTIONAL] = "directional"
  };

  for (settings.method = 0; settings.method < G_N_ELEMENTS (methods); settings.method++) {
    g_autofree char *name = g_strdup_printf ("%s, %s", what, methods[settings.method]);
    const Job job = plan (settings, whole_frame (check), in, out);

    bench_row (check, &(BenchRow){ name, run, &job, in, out, FILL_NATURAL, peer, 0 });
  }
}

static void
bench_debayer (Check *check)
{
  const CuvDebayerSettings neutral = { CUV_DEBAYER_NEUTRAL };
  const CuvDebayerSettings camera = { .linear_light = true,
    .black = 16,
    .gains = { 1.8, 1, 1.5 },
    .matrix = { { 1.6, -0.4, -0.2 }, { -0.3, 1.5, -0.2 }, { 0, -0.6, 1.6 } },
    .gamma = 2.2 };

  bench_methods (check, "Bayer to RGB", neutral, &gray8, &rgb, "bayer_to_rgb");
  bench_methods (check, "Bayer to RGB with all corrections", camera, &gray8, &rgb, NULL);
  bench_methods (check, "Bayer to NV12", neutral, &gray8, &nv12, NULL);
  bench_methods (check, "16-bit Bayer to RGBA64", neutral, &gray16, &rgba64, "bayer_to_rgba64");
}

CHECK_OPERATION (debayer)
