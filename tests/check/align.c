#include "align/align.h"
#include "luma/luma.h"

#include "expect.h"
#include "operation.h"
#include "series.h"
#include "warp/warp.h"

typedef struct {
  CuvAlignState state;
  CuvBuffer pyramids[2], marks, luma;
  const void *reference; /* The benchmark's row whose first frame that is. */
} Aligner;

static float *
make_pyramid (CuvRunner *runner, CuvBuffer *buffer, const CuvPlane *plane)
{
  float *pyramid = cuv_reserve (runner, buffer, cuv_pyramid_size (plane->width, plane->height));

  return pyramid && CUV_RUN (cuv_pyramid, runner, plane, pyramid) ? pyramid : NULL;
}

/* Aligns b with a, and then a with b without the parts that have moved. */
static bool
there_and_back (
    CuvRunner *runner, CuvAlign params, const CuvImage *a, const CuvImage *b, CuvAlignment found[2])
{
  Aligner *aligner = STATE (runner, Aligner);
  float *first = make_pyramid (runner, &aligner->pyramids[0], a->plane),
        *second = make_pyramid (runner, &aligner->pyramids[1], b->plane),
        *marks = cuv_reserve (runner, &aligner->marks, cuv_align_marks_size (&params.canvas));

  if (!first || !second || !marks ||
      !cuv_align (runner, &aligner->state, &params, first, second, &found[0]))
    return false;
  params.marks = found[0].score > 0 ? marks : NULL;
  return (!params.marks || cuv_align_mark (runner, &params.canvas, first, second, found, marks)) &&
      cuv_align (runner, &aligner->state, &params, second, first, &found[1]);
}

static CuvAlign
pick_params (Check *check, const Format *format)
{
  static const double shapes[] = { 1, 1, 1, 0.9, 1.33 }, shifts[] = { 0, 0.1, 0.25, 0.25 },
                      angles[] = { 0, 0.05, 0.26, 0.26 };
  CuvAlign params = { { check->width, check->height, CHECK_ONE_OF (check, shapes) }, format->depth,
    { 0, 0, check->width, check->height }, check->index % 3, .max_scale = 1.05 };

  params.max_shift = check->light ? 0.05 : CHECK_ONE_OF (check, shifts);
  params.max_angle = check->index % 24 == 4 && !check->light ? G_PI : CHECK_ONE_OF (check, angles);
  if (check->index % 4 == 3) {
    params.region.x = check_pick (check, 0, check->width / 3);
    params.region.y = check_pick (check, 0, check->height / 3);
    params.region.width = params.region.width * 2 / 3;
    params.region.height = params.region.height * 2 / 3;
  }
  return params;
}

static void
check_align (Check *check)
{
  const Format *format = pick_luma_format (check);
  const Fill fill = check_pick (check, 0, 1) ? FILL_NATURAL : check_pick (check, 0, FILL_DISCS);
  const int largest = check->index % 16 == 8 ? 600 : 130;
  g_auto (Picture) a;
  g_auto (Picture) b;
  CuvAlignment want[2], got[2];

  check->width = check_pick (check, 20, check->light ? 70 : largest);
  check->height = check_pick (check, 20, check->light ? 70 : largest);

  const CuvAlign params = pick_params (check, format);
  const CuvPose pose = { check_pick (check, -50, 50) / 9.0, check_pick (check, -50, 50) / 9.0,
    check_pick (check, -40, 40) / 1000.0, 1 };
  g_autofree char *settings = g_strdup_printf ("model %d, range %g and %g, region %d,%d",
      params.model, params.max_shift, params.max_angle, params.region.x, params.region.y);
  const Comparison at = { check, format, fill, settings, "CUDA" };
  CuvWarp warp = { .method = CUV_WARP_LINEAR, .halved = { format->halved[0], format->halved[1] } };

  picture_init (&a, format, check->width, check->height, check->rand, false);
  picture_init (&b, format, check->width, check->height, check->rand, false);
  picture_fill (&a, fill, check->rand);
  picture_fill (&b, fill, check->rand);
  cuv_pose_matrix (pose, &params.canvas, warp.to_source);
  expect_success (check, cuv_warp_c (check->host, &warp, &a.host, &b.host));
  series_next (check, &b, check->index % 6, 0.01, &b);
  check_next_frame (check);
  expect_success (check,
      there_and_back (check->host, params, &a.host, &b.host, want) &&
          there_and_back (check->device, params, &a.device, &b.device, got));

#define SAME(field) expect_near (&at, #field, i, want[i].field, got[i].field, 0)
  for (int i = 0; i < 2; i++)
    if (!(SAME (pose.x) && SAME (pose.y) && SAME (pose.angle) && SAME (pose.scale) &&
            SAME (score) && SAME (best_score) && SAME (ambiguous) && SAME (gain) && SAME (offset)))
      break;
}

typedef struct {
  const Format *format;
  CuvAlign params;
  bool stabilizes;
} Row;

/* As the element does it, with the row's first frame as the reference. */
static bool
run (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Row *row = data;
  const CuvImage colors = split_components (row->format, src, src->plane[0].width);
  Aligner *aligner = STATE (runner, Aligner);
  CuvAlign params = row->params;
  CuvPlane luma = src->plane[0];
  CuvAlignment found;

  if (row->format == &rgb && !cuv_make_luma (runner, &aligner->luma, &colors, &luma))
    return false;

  const bool is_first = aligner->reference != row;
  float *reference = is_first ? make_pyramid (runner, &aligner->pyramids[0], &luma)
                              : cuv_reserve (runner, &aligner->pyramids[0], 1);
  float *frame = make_pyramid (runner, &aligner->pyramids[1], &luma),
        *marks = cuv_reserve (runner, &aligner->marks, cuv_align_marks_size (&params.canvas));
  aligner->reference = row;
  params.marks = row->stabilizes && !is_first ? marks : NULL;
  if (!reference || !frame || !marks ||
      !cuv_align (runner, &aligner->state, &params, reference, frame, &found) ||
      (row->stabilizes &&
          !cuv_align_mark (runner, &params.canvas, reference, frame, &found, marks)))
    return false;

  CuvWarp warp = { .method = CUV_WARP_LINEAR,
    .border = CUV_BORDER_REPLICATE,
    .halved = { row->format->halved[0], row->format->halved[1] },
    .backdrop = row->stabilizes ? (CuvImage){ 0 } : *src,
    .relights = !row->stabilizes,
    .gain = (float) found.gain };
  /* The frames lie alike, but a warp by nothing would read them in the quickest order. */
  found.pose.x += 20.3;
  found.pose.angle += 0.05;
  cuv_pose_matrix (found.pose, &params.canvas, warp.to_source);
  return (found.score > 0.5 || cuv_fail (runner, "The score is only %g", found.score)) &&
      CUV_RUN (cuv_warp, runner, &warp, src, dst);
}

static void
bench_align (Check *check)
{
  static const struct {
    const char *name;
    const Format *format;
    CuvAlignModel model;
    int degrees;
    bool stabilizes;
  } kinds[] = {
    { "rigid", &nv12, CUV_ALIGN_RIGID, 15, false },
    { "rigid", &gray8, CUV_ALIGN_RIGID, 15, false },
    { "rigid", &rgb, CUV_ALIGN_RIGID, 15, false },
    { "any angle", &nv12, CUV_ALIGN_RIGID, 180, false },
    { "similarity", &nv12, CUV_ALIGN_SIMILARITY, 15, false },
    { "stabilize", &nv12, CUV_ALIGN_RIGID, 15, true },
  };
  Row rows[G_N_ELEMENTS (kinds)];

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    const Format *format = kinds[i].format;
    g_autofree char *name = g_strdup_printf ("Align, %s, %s", kinds[i].name, format->name);

    rows[i] = (Row){ format,
      { { check->width, check->height, 1 }, 8, { 0, 0, check->width, check->height },
          kinds[i].model, 0.25, kinds[i].degrees * G_PI / 180, 1.15, NULL },
      kinds[i].stabilizes };
    bench_row (check, &(BenchRow){ name, run, &rows[i], format, format, FILL_MOVING, NULL, 0 });
  }
}

CHECK_OPERATION (align)
