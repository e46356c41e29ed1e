#include "stats/stats.h"
#include "check.h"

void
check_stats (Check *check)
{
  const Format *format = check_filter_format (check);
  g_auto (Picture) src;

  picture_init (&src, format, check->width, check->height, check->rand, false);
  for (int frame = 0; frame < 2; frame++) {
    const Fill fill = check_pick (check, 0, N_FILLS - 1);
    CuvStats c, cuda;

    picture_fill (&src, fill, check->rand);
    if (!cuv_stats_c (&check->c, &src.host, &c) ||
        !cuv_stats_cuda (&check->cuda, &src.device, &cuda))
      g_error ("%s%s", check->c.error, check->cuda.error);

    for (int i = 0; i < (format == &gray8 ? 1 : 3); i++) {
      const CuvChannelStats *want = &c.channel[i], *got = &cuda.channel[i];

      if (memcmp (want->histogram, got->histogram, sizeof want->histogram) != 0)
        check_fail (check, format, fill, "histogram", "differs");
      if (memcmp (&want->min, &got->min, sizeof want->min) != 0)
        check_fail (check, format, fill, "minimum", "differs");
      if (memcmp (&want->max, &got->max, sizeof want->max) != 0)
        check_fail (check, format, fill, "maximum", "differs");
    }
  }
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  CuvStats stats;

  return cuv_stats_cuda (runner, src, &stats);
}

void
bench_stats (Check *check)
{
  bench_row (check,
      &(BenchRow){
          "Statistics with histogram", run, NULL, &gray8, NULL, FILL_NATURAL, "stats", 0 });
}
