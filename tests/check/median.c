#include "median/median.h"
#include "check.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_median, runner, params, src, dst);
}

void
check_median (Check *check)
{
  const CuvMedian params = { 3 + check->index % 3 * 2,
    check_pick (check, CUV_CHROMA_FILTER, CUV_CHROMA_KEEP) };
  const Format *format = check_filter_format (check);

  check_operation (
      check, run, &params, format, format, 0, "size %d, chroma %d", params.size, params.chroma);
}

void
bench_median (Check *check)
{
  for (int size = 3; size <= CUV_MEDIAN_MAX_SIZE; size += 2) {
    g_autofree char *name = g_strdup_printf ("Median %dx%d", size, size);

    bench_row (check,
        &(BenchRow){ name, run, &(CuvMedian){ .size = size }, &gray8, &gray8, FILL_NATURAL,
            "median", size });
  }
  bench_row (check,
      &(BenchRow){ "Median 3x3, NV12", run, &(CuvMedian){ .size = 3 }, &nv12, &nv12, FILL_NATURAL,
          NULL, 0 });
}
