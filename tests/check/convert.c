#include "operation.h"

typedef struct {
  CuvConvert plan;
  const Format *in, *out;
  bool fields;
} Conversion;

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const Conversion *conversion = params;
  const CuvImage from = split_components (conversion->in, src, dst->plane[0].width);
  const CuvImage to = split_components (conversion->out, dst, dst->plane[0].width);

  return conversion->fields ? cuv_convert_fields (runner, &conversion->plan, &from, &to)
                            : CUV_RUN (cuv_convert, runner, &conversion->plan, &from, &to);
}

static Conversion
pick_conversion (Check *check, const Format *in, const Format *out, bool bilinear)
{
  const CuvColor from = check_pick_color (check, in), to = check_pick_color (check, out);
  Conversion conversion = { .in = in, .out = out, .fields = check_pick (check, 0, 3) == 0 };

  cuv_convert_plan (&conversion.plan, &from, &to, bilinear);
  return conversion;
}

static void
check_pair (Check *check, const Format *in, const Format *out, bool bilinear)
{
  const Conversion conversion = pick_conversion (check, in, out, bilinear);

  check_operation (check, &(OperationCase){ run, &conversion, .in = in, .out = out },
      "to %s, bilinear %d, fields %d", out->name, bilinear, conversion.fields);
}

/* Random planes are seldom all aligned, so each pair's own kernel needs a decoder's. */
static void
check_aligned_pair (Check *check, const Format *in, const Format *out, bool bilinear)
{
  const Conversion conversion = pick_conversion (check, in, out, bilinear);
  g_autofree char *text = g_strdup_printf ("aligned, to %s, bilinear %d", out->name, bilinear);
  g_auto (Picture) src;
  g_auto (Picture) dst;

  picture_init (&src, in, check->width, check->height, NULL, false);
  picture_init (&dst, out, check->width, check->height, NULL, true);
  picture_fill (&src, FILL_NOISE, check->rand);
  picture_add_stray_bits (&src, check->rand);
  picture_poison (&dst);
  if (!run (check->host, &conversion, &src.host, &dst.host) ||
      !run (check->device, &conversion, &src.device, &dst.device))
    g_error ("%s: %s%s", text, check->host->error, check->device->error);

  g_autofree char *problem = picture_compare (&dst, 0);
  if (problem)
    check_fail (check, in, FILL_NOISE, text, problem);
}

static void
check_convert (Check *check)
{
  /* The formats of the 4:2:0 kernel come first. */
  static const Format *const in[] = { &nv12, &i420, &p010, &p016, &i420_10, &y42b, &y444, &yuy2,
    &uyvy, &gray8, &gray12, &gray16, &rgb, &bgr, &rgba, &bgra, &rgbp, &p012, &i422_10, &y444_16,
    &rgbp10, &rgbp16, &rgba64 };
  static const Format *const out[] = { &rgb, &bgr, &rgba, &bgra, &rgbp, &gray8, &gray12, &gray16,
    &nv12 };
  /* The lengths have no common factor, so counting through both lists reaches every pair. */
  const Format *from = in[check->index % G_N_ELEMENTS (in)];
  const Format *to = out[check->index % G_N_ELEMENTS (out)];

  check_pair (check, from, to, check_pick (check, 0, 1));
  check_aligned_pair (check, from, to, false);
  if (from->halved[0])
    check_aligned_pair (check, from, to, true);
  check_pair (check, in[check_pick (check, 0, 1)], out[check_pick (check, 0, 4)], false);
  /* As the elements unpack and pack RGBA64_LE. */
  check_pair (check, &rgba64, check->index % 2 ? &rgbp16 : &rgba64, false);
}

static void
bench_pair (Check *check, const Format *in, const Format *out, bool bilinear, const char *peer)
{
  g_autofree char *name =
      g_strdup_printf ("%s to %s%s", in->name, out->name, bilinear ? ", bilinear" : "");
  const CuvColor from = check_usual_color (in), to = check_usual_color (out);
  Conversion conversion = { .in = in, .out = out };

  cuv_convert_plan (&conversion.plan, &from, &to, bilinear);
  bench_row (check, &(BenchRow){ name, run, &conversion, in, out, FILL_NATURAL, peer, 0 });
}

static void
bench_convert (Check *check)
{
  bench_pair (check, &nv12, &rgb, false, "nv12_to_rgb");
  bench_pair (check, &nv12, &bgra, false, NULL);
  bench_pair (check, &nv12, &rgbp, false, NULL);
  bench_pair (check, &nv12, &rgb, true, NULL);
  bench_pair (check, &nv12, &gray8, false, NULL);
  bench_pair (check, &nv12, &gray16, false, NULL);
  bench_pair (check, &i420, &nv12, false, NULL);
  bench_pair (check, &p010, &rgb, false, NULL);
  bench_pair (check, &p010, &rgb, true, NULL);
  bench_pair (check, &p010, &nv12, false, NULL);
  bench_pair (check, &i420_10, &bgra, false, NULL);
  bench_pair (check, &y444, &rgb, false, NULL);
  bench_pair (check, &yuy2, &rgb, false, NULL);
  bench_pair (check, &yuy2, &nv12, false, NULL);
  bench_pair (check, &rgb, &nv12, false, NULL);
  bench_pair (check, &rgb, &gray8, false, NULL);
  bench_pair (check, &rgb, &rgbp, false, NULL);
  bench_pair (check, &bgra, &nv12, false, NULL);
  bench_pair (check, &bgra, &rgb, false, NULL);
  bench_pair (check, &gray8, &rgb, false, NULL);
  bench_pair (check, &gray16, &gray8, false, NULL);
}

CHECK_OPERATION (convert)
