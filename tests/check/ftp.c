/* The two FFT libraries round differently, so heights are compared within a tolerance, and a few
 * pixels may fall on either side of a threshold. check_unwrap is exact. */
#include "ftp.h"
#include "scene/scene.h"

#define PHASE_TOLERANCE 1e-3 /* In radians. */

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

  side->heights_size = sizeof (float) * luma->width * luma->height;
  float *heights = cuv_reserve (side->runner, &side->heights, side->heights_size);

  if (!heights ||
      !cuv_ftp_measure (
          side->runner, &side->ftp, params, luma, cuv_full_scale (luma), heights, &side->summary))
    g_error ("%s", side->runner->error);
}

float *
side_heights (Side *side)
{
  const size_t size = side->heights_size;
  float *heights = g_malloc (size);

  if (!cuv_download (side->runner, heights, side->ftp.job.heights, size, NULL))
    g_error ("%s", side->runner->error);
  return heights;
}

void
send_picture (const Picture *picture)
{
  device_copy (picture->block[0].device, picture->block[0].host, picture->block[0].size);
}

/* With a shadow or a glint in the corner, or now and then with no fringes. */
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
  send_picture (picture);
}

static const char *
compare_heights (const Check *check, Side *c, Side *cuda)
{
  const int pixels = check->width * check->height;
  const CuvHeights *summary = &cuda->summary;
  g_autofree float *want = side_heights (c), *got = side_heights (cuda);
  CuvHeights own = { 0 };
  int differing = 0;

  record_output (got, sizeof *got * pixels);

  for (int i = 0; i < pixels; i++) {
    differing +=
        !(fabsf (want[i] - got[i]) < PHASE_TOLERANCE || (isnan (want[i]) && isnan (got[i])));
    cuv_heights_merge (&own, (CuvHeights){ got[i], !isnan (got[i]), got[i], got[i] });
  }
  if (differing > 2 + pixels / 1000)
    return "the heights differ";
  if (own.count != summary->count || own.min != summary->min || own.max != summary->max ||
      fabs (own.sum - summary->sum) > 1e-9 * pixels)
    return "the summary is not that of the heights";
  return NULL;
}

/* From the same numbers on both sides, since the ends of the phase's scale meet. */
static char *
compare_views (Check *check, Side *c, Side *cuda, CuvViewKind kind)
{
  const CuvScale scale = { check_pick (check, -4, -1), check_pick (check, 1, 4) };
  const CuvSurfaceJob *from = &c->ftp.job, *to = &cuda->ftp.job;
  const size_t size = sizeof (float) * check->width * check->height;
  const CuvSpectrum *spectrum = &from->frame.spectrum;
  g_auto (Picture) dst;

  picture_init (&dst,
      kind == CUV_VIEW_COLOR        ? &rgba
          : kind == CUV_VIEW_HEIGHT ? &gray16
                                    : &gray8,
      check->width, check->height, check->rand, true);
  picture_poison (&dst);
  device_copy (to->heights, from->heights, size);
  if (c->ftp.has_reference) {
    device_copy (to->map.phase, from->map.phase, size);
    device_copy (to->map.cost, from->map.cost, size);
  }
  if (c->ftp.has_carrier)
    device_copy (to->frame.spectrum.bins, spectrum->bins,
        sizeof (CuvComplex) * cuv_spectrum_columns (spectrum) * spectrum->height);
  if (!cuv_ftp_view (c->runner, &c->ftp, kind, scale, dst.host.plane) ||
      !cuv_ftp_view (cuda->runner, &cuda->ftp, kind, scale, dst.device.plane))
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
      hypot (c->ftp.carrier.x - cuda->ftp.carrier.x, c->ftp.carrier.y - cuda->ftp.carrier.y) > 1e-6)
    return g_strdup ("the carriers differ");
  /* An ideal reference would magnify the rounding, and a period next to a step of the grid too. */
  if (fringes->period == 0 && c->verdict == CUV_FTP_FINE) {
    const CuvFringes found = { scene->period, scene->angle, fringes->bandwidth, fringes->ideal };

    cuv_ftp_restart (&c->ftp);
    cuv_ftp_restart (&cuda->ftp);
    side_offer (c, &found, src);
    side_offer (cuda, &found, src);
  }

  for (int frame = 1; frame <= 2; frame++) {
    check_next_frame (check);
    draw (check, src, scene, 500 * frame);
    side_measure (c, params, src);
    side_measure (cuda, params, src);

    const char *problem = compare_heights (check, c, cuda);
    if (problem)
      return g_strdup (problem);
  }
  return compare_views (check, c, cuda, check->index % 5);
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
    check_pick (check, 1, 6) };
  const CuvFringes fringes = { check_pick (check, 0, 1) * scene.period, scene.angle,
    check_pick (check, 6, 10) / 10.0, check_pick (check, 0, 3) == 0 };
  const CuvSurface params = { check_pick (check, 1, 5) / 10.0, check_pick (check, 0, 7) > 0,
    check->index % 4, check_pick (check, 0, width - 1), check_pick (check, 0, height - 1),
    check_pick (check, 0, 1) * 500, check_pick (check, 0, 1) ? 200 : -200, 2 };
  g_auto (Picture) src;

  picture_init (&src, format, width, height, check->rand, false);
  g_autofree char *problem = compare (check, &src, &scene, &fringes, &params);
  g_autofree char *text = g_strdup_printf ("scene %d, period %g, angle %g, ideal %d, zero order %d",
      scene.kind, fringes.period, scene.angle, fringes.ideal, params.zero_order);
  if (problem)
    check_fail (check, format, FILL_NATURAL, text, problem);
}

CHECK_OPERATION (ftp)
