#include "ssim/ssim.h"
#include "pair.h"

/* Half of what the elements promise against scikit-image, which C matches far more closely. */
#define TOLERANCE 5e-5

static CuvImage
colors (const Picture *picture, const CuvImage *image)
{
  CuvImage components = split_components (picture->format, image, image->plane[0].width);

  components.n_planes = MIN (components.n_planes, CUV_SSIM_CHANNELS);
  return components;
}

static void
compare_scores (Check *check, const Pair *pair, bool multiscale)
{
  const CuvImage host[] = { colors (&pair->a, &pair->a.host), colors (&pair->b, &pair->b.host) };
  const CuvImage device[] = { colors (&pair->a, &pair->a.device),
    colors (&pair->b, &pair->b.device) };
  CuvSsim c[CUV_SSIM_CHANNELS], cuda[CUV_SSIM_CHANNELS];

  if (!cuv_ssim_c (check->host, multiscale, &host[0], &host[1], c) ||
      !CUV_RUN (cuv_ssim, check->device, multiscale, &device[0], &device[1], cuda))
    g_error ("%s%s", check->host->error, check->device->error);
  for (int i = 0; i < host->n_planes; i++) {
    pair_expect (pair, check, "ssim", "CUDA", c[i].ssim, cuda[i].ssim, TOLERANCE);
    pair_expect (pair, check, "ms-ssim", "CUDA", c[i].ms_ssim, cuda[i].ms_ssim, TOLERANCE);
  }
}

static void
compare_maps (Check *check, const Pair *pair)
{
  /* Eight bits, at which a single window's rounding in floats stays below one level. */
  const Format *format = pair->a.format->model == CUV_MODEL_RGB ? &rgb : &gray8;
  g_auto (Picture) map;

  picture_init (&map, format, check->width, check->height, check->rand, true);
  picture_poison (&map);
  if (!cuv_ssim_map_c (check->host, pair->a.host.plane, pair->b.host.plane, map.host.plane) ||
      !CUV_RUN (cuv_ssim_map, check->device, pair->a.device.plane, pair->b.device.plane,
          map.device.plane))
    g_error ("%s%s", check->host->error, check->device->error);

  g_autofree char *problem = picture_compare (&map, 1);
  if (problem)
    check_fail (check, pair->a.format, pair->fill, "map", problem);
}

static void
check_ssim (Check *check)
{
  g_auto (Pair) pair;

  /* Around the sides at which luma and halved chroma get all their scales. */
  if (check->index % 10 == 5) {
    check->width = (check->index % 40 == 15 ? 352 : 176) + check_pick (check, -1, 40);
    check->height = (check->index % 40 == 15 ? 352 : 176) + check_pick (check, -1, 8);
  }
  pair_init (&pair, check, check->index % 40 == 15 ? &nv12 : check_format (check));
  pair_fill (&pair, check);
  compare_scores (check, &pair, check->index % 2);
  /* Again, with the totals that the first frame left. */
  if (check->index % 4 == 0) {
    pair_fill (&pair, check);
    compare_scores (check, &pair, false);
  }
  if (check->index % 3 == 0)
    compare_maps (check, &pair);
}

/* dst is the second picture. */
static bool
run (CuvRunner *runner, const void *multiscale, const CuvImage *src, const CuvImage *dst)
{
  CuvSsim score;

  return CUV_RUN (cuv_ssim, runner, *(const bool *) multiscale, src, dst, &score);
}

/* NPP's SSIM is another measure, and no peer. */
static void
bench_ssim (Check *check)
{
  for (int i = 0; i < 2; i++)
    bench_row (check,
        &(BenchRow){ i ? "SSIM and MS-SSIM" : "SSIM", run, &(bool){ i }, &gray8, &gray8,
            FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (ssim)
