/* The two FFT libraries round differently, so heights are compared within a tolerance, and a few
 * pixels may fall on either side of a threshold. check_unwrap is exact. */
#include "ftp.h"
#include "ftp/average.h"
#include "scene/scene.h"

#define PHASE_TOLERANCE 1e-3 /* In radians. */
#define CONFIDENCE_TOLERANCE 1e-3

static const CuvPlane *
luma_of (const Side *side, const Picture *picture)
{
  return side->on_device ? picture->device.plane : picture->host.plane;
}

void
side_offer (Side *side, const CuvFringes *fringes, const Picture *picture)
{
  const CuvPlane *luma = luma_of (side, picture);

  if (!cuv_ftp_offer_reference (
          side->runner, &side->ftp, fringes, luma, cuv_full_scale (luma), &side->verdict))
    g_error ("%s", side->runner->error);
}

void
side_measure (Side *side, const CuvSurface *params, const Picture *picture)
{
  const CuvPlane *luma = luma_of (side, picture);

  side->map_size = sizeof (float) * luma->width * luma->height;
  float *maps = cuv_reserve (side->runner, &side->maps, 2 * side->map_size);

  if (!maps ||
      !cuv_ftp_measure (side->runner, &side->ftp, params, luma, cuv_full_scale (luma),
          (CuvMaps){ maps, maps + luma->width * luma->height }, &side->survey))
    g_error ("%s", side->runner->error);
}

float *
side_maps (Side *side)
{
  float *maps = g_malloc (2 * side->map_size);

  if (!cuv_download (side->runner, maps, side->ftp.job.maps.heights, 2 * side->map_size, NULL))
    g_error ("%s", side->runner->error);
  return maps;
}

void
side_calibrate (Side *side, CuvSurface *params, int pixels)
{
  g_autofree CuvResponse *table = g_new (CuvResponse, pixels);
  CuvResponse *responses = cuv_reserve (side->runner, &side->responses, sizeof *table * pixels);

  for (int i = 0; i < pixels; i++)
    table[i] = (CuvResponse){ i % 1009 == 7 ? NAN : 0.2f + 0.001f * (float) (i % 13), 0.002f };
  if (!responses || !cuv_upload (side->runner, responses, table, sizeof *table * pixels, NULL))
    g_error ("%s", side->runner->error);
  params->responses = responses;
  params->range = (CuvCalibratedRange){ 0, 50, 5 };
}

void
add_glint (const Picture *picture, int x, int y, int radius)
{
  const CuvPlane *luma = picture->host.plane;

  for (int row = MAX (y - 3 * radius, 0); row < MIN (y + 3 * radius, luma->height); row++) {
    for (int column = MAX (x - 3 * radius, 0); column < MIN (x + 3 * radius, luma->width);
         column++) {
      const double light = 3 * exp (-1.5 * pow (hypot (column - x, row - y) / radius, 2));

      cuv_store (luma, cuv_row (luma, row), column,
          cuv_load (luma, cuv_row (luma, row), column) + (int) (light * cuv_full_scale (luma)));
    }
  }
}

void
send_picture (const Picture *picture)
{
  device_copy (picture->block[0].device, picture->block[0].host, picture->block[0].size);
}

/* With a shadow or a white patch in the corner, with glints, or now and then with no fringes. */
static void
draw (Check *check, Picture *picture, const CuvScene *scene, int milliseconds)
{
  const CuvPlane *luma = picture->host.plane;
  const int patch = check_pick (check, 0, 3), side = (int) scene->period;

  if (check_pick (check, 0, 11) == 0) {
    picture_fill (picture, FILL_FLAT, check->rand);
    return;
  }
  cuv_draw_scene (scene, milliseconds * 1000000ull, luma);
  for (int y = 0; patch < 2 && y < MIN (side, luma->height / 3); y++)
    for (int x = 0; x < MIN (side, luma->width / 3); x++)
      cuv_store (luma, cuv_row (luma, y), x, patch * cuv_full_scale (luma));
  for (int glints = patch == 2 ? check_pick (check, 1, 4) : 0; glints > 0; glints--) {
    const int x = check_pick (check, 0, luma->width - 1),
              y = check_pick (check, 0, luma->height - 1);

    add_glint (picture, x, y, check_pick (check, 1, side));
  }
  send_picture (picture);
}

static const char *
compare_heights (const Check *check, Side *c, Side *cuda)
{
  const int pixels = check->width * check->height;
  const CuvHeights *summary = &cuda->survey.all;
  g_autofree float *want = side_maps (c), *got = side_maps (cuda);
  CuvHeights own = { 0 };
  double sum = 0;
  int differing = 0, other_confidence = 0;

  record_output (got, 2 * cuda->map_size);

  for (int i = 0; i < pixels; i++) {
    differing +=
        !(fabsf (want[i] - got[i]) < PHASE_TOLERANCE || (isnan (want[i]) && isnan (got[i])));
    other_confidence += !(fabsf (want[pixels + i] - got[pixels + i]) < CONFIDENCE_TOLERANCE);
    cuv_heights_merge (&own, (CuvHeights){ { 0 }, !isnan (got[i]), got[i], got[i] });
    sum += isnan (got[i]) ? 0 : got[i];
  }
  if (differing > 2 + pixels / 1000)
    return "the heights differ";
  if (other_confidence > 2 + pixels / 1000)
    return "the confidence differs";
  for (int i = 0; cuda->ftp.has_reference && i < CUV_SURVEY_SPOTS; i++) {
    const int at = cuv_spot_pixel (check->width, check->height, i, CUV_SURVEY_SPOTS);
    const CuvSpot spot = cuda->survey.spots[i];

    if (spot.confidence != got[pixels + at] ||
        (spot.height != got[at] && !(isnan (spot.height) && isnan (got[at]))))
      return "a spot of the survey is not that of the maps";
  }
  if (own.count != summary->count || own.min != summary->min || own.max != summary->max ||
      fabs (sum - cuv_sum_value (summary->sum)) > 1e-9 * pixels)
    return "the summary is not that of the heights";
  return NULL;
}

/* The picture `count` times, and so with any saturated pixels. */
static CuvPlane
average (Side *side, const Picture *picture, int count)
{
  const CuvPlane *luma = luma_of (side, picture);
  const size_t pixels = (size_t) luma->width * luma->height;
  uint32_t *sums = cuv_reserve (side->runner, &side->average, 6 * pixels);

  if (!sums)
    g_error ("%s", side->runner->error);

  CuvAverage job = { *luma, cuv_full_scale (luma) * 7 / 8, 1, sums,
    { (uint8_t *) (sums + pixels), 2 * luma->width, luma->width, luma->height, 1, 2, 16, 0 } };
  for (; job.count <= count; job.count++)
    if (!CUV_RUN (cuv_average, side->runner, &job))
      g_error ("%s", side->runner->error);
  return job.mean;
}

/* From the same numbers on both sides, since the ends of the phase's scale meet. */
static char *
compare_views (Check *check, Side *c, Side *cuda, const Picture *src, CuvViewKind kind)
{
  CuvViewing want = { kind, { -0.9 * check_pick (check, 1, 4), 3 }, average (c, src, 3), 60000 },
             got = want;
  const CuvSurfaceJob *from = &c->ftp.job, *to = &cuda->ftp.job;
  const size_t size = sizeof (float) * check->width * check->height;
  const CuvSpectrum *spectrum = &from->frame.spectrum;
  g_auto (Picture) dst;

  got.reference = average (cuda, src, 3);
  picture_init (&dst,
      kind == CUV_VIEW_COLOR || kind == CUV_VIEW_RELIEF || kind == CUV_VIEW_OVERVIEW ? &rgba
          : kind == CUV_VIEW_HEIGHT || kind == CUV_VIEW_REFERENCE                    ? &gray16
                                                                                     : &gray8,
      check->width, check->height, check->rand, true);
  picture_poison (&dst);
  device_copy (to->maps.heights, from->maps.heights, 2 * size);
  if (c->ftp.has_reference) {
    device_copy (to->map.phase, from->map.phase, size);
    device_copy (to->map.cost, from->map.cost, size);
  }
  if (c->ftp.has_carrier)
    device_copy (to->frame.spectrum.bins, spectrum->bins,
        sizeof (CuvComplex) * cuv_spectrum_columns (spectrum) * spectrum->height);
  if (!cuv_ftp_view (c->runner, &c->ftp, &want, dst.host.plane) ||
      !cuv_ftp_view (cuda->runner, &cuda->ftp, &got, dst.device.plane))
    g_error ("%s", cuda->runner->error);
  return picture_compare (&dst, 1);
}

static Side *
restart_side (CuvRunner *runner, bool on_device)
{
  Side *side = STATE (runner, Side);

  side->runner = runner;
  side->on_device = on_device;
  cuv_ftp_restart (&side->ftp);
  return side;
}

static char *
compare (Check *check, Picture *src, const CuvScene *scene, const CuvFringes *fringes,
    const CuvSurface *params)
{
  Side *c = restart_side (check->host, false), *cuda = restart_side (check->device, true);

  draw (check, src, scene, 0);
  side_offer (c, fringes, src);
  side_offer (cuda, fringes, src);
  if (c->verdict != cuda->verdict ||
      hypot (c->ftp.tuning.carrier.x - cuda->ftp.tuning.carrier.x,
          c->ftp.tuning.carrier.y - cuda->ftp.tuning.carrier.y) > 1e-6)
    return g_strdup ("the carriers differ");
  /* An ideal reference would magnify the rounding, and a period next to a step of the grid too. */
  if (fringes->period == 0 && c->verdict == CUV_FTP_FINE) {
    const CuvFringes found = { scene->period, scene->angle, fringes->bandwidth, fringes->ideal,
      fringes->linearize };

    cuv_ftp_restart (&c->ftp);
    cuv_ftp_restart (&cuda->ftp);
    side_offer (c, &found, src);
    side_offer (cuda, &found, src);
  }

  CuvSurface for_c = *params, for_cuda = *params;
  if (fringes->linearize) {
    side_calibrate (c, &for_c, check->width * check->height);
    side_calibrate (cuda, &for_cuda, check->width * check->height);
  }
  for (int frame = 1; frame <= 2; frame++) {
    check_next_frame (check);
    draw (check, src, scene, 500 * frame);
    side_measure (c, &for_c, src);
    side_measure (cuda, &for_cuda, src);

    const char *problem = compare_heights (check, c, cuda);
    if (problem)
      return g_strdup (problem);
  }
  return compare_views (check, c, cuda, src, check->index / 2 % (CUV_VIEW_REFERENCE + 1));
}

/* Plans are slow to make, so the runs of cases that share a size double in length. */
static void
check_ftp (Check *check)
{
  static const struct {
    int width, height;
    double period;
  } sizes[] = { { 641, 483, 21.3 }, { 301, 1, 7.3 }, { 2, 199, 5.1 }, { 161, 117, 9.7 },
    { 97, 66, 6.3 }, { 64, 48, 3.3 }, { 75, 101, 11.3 } };
  static const Format *const formats[] = { &gray8, &gray12, &gray16, &p010 };
  const guint step = g_bit_storage (check->index / 2 + 1) - 1 + (check->light ? 3 : 0);
  const guint run = MIN (step, G_N_ELEMENTS (sizes) - 1);
  const Format *format = CHECK_ONE_OF (check, formats);
  const int width = check->width = sizes[run].width, height = check->height = sizes[run].height;
  const CuvScene scene = { check_pick (check, CUV_SCENE_PEAKS, CUV_SCENE_STEP), sizes[run].period,
    (width < height ? 90 : 0) + check_pick (check, -40, 40),
    check_pick (check, -9, 9) * MIN (width, height) / sizes[run].period / 30,
    check_pick (check, 1, 6), check_pick (check, 0, 1) ? 1 : 2.2, check_pick (check, 0, 2) / 4.0 };
  const CuvFringes fringes = { check_pick (check, 0, 1) * scene.period, scene.angle,
    check_pick (check, 6, 10) / 10.0, check->index % 7 < 2, check->index % 7 > 4 };
  const CuvSurface params = { check_pick (check, 1, 5) / 10.0, check_pick (check, 0, 1) * 0.7,
    check_pick (check, 0, 7) > 0, check->index % 4, check_pick (check, 0, width - 1),
    check_pick (check, 0, height - 1), check_pick (check, 0, 1) * 500,
    check_pick (check, 0, 1) ? 200 : -200, 2, .responses = NULL };
  g_auto (Picture) src;

  picture_init (&src, format, width, height, check->rand, false);
  g_autofree char *problem = compare (check, &src, &scene, &fringes, &params);
  g_autofree char *text = g_strdup_printf (
      "scene %d, period %g, angle %g, ideal %d, linear %d, zero order %d", scene.kind,
      fringes.period, scene.angle, fringes.ideal, fringes.linearize, params.zero_order);
  if (problem)
    check_fail (check, format, FILL_NATURAL, text, problem);
}

CHECK_OPERATION (ftp)
