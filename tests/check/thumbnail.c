#include "thumbnail/thumbnail.h"
#include "operation.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_thumbnail, runner, &src->plane[0], &dst->plane[0]);
}

static void
check_thumbnail (Check *check)
{
  const Format *format = check_format (check);
  const int width = check_pick (check, 64, 100), height = check_pick (check, 64, 100);

  check_operation (check,
      &(OperationCase){ run, .in = format, .out = &gray16, .out_size = { width, height } },
      "thumbnail of %dx%d", width, height);
}

static void
bench_thumbnail (Check *check)
{
  bench_sized_row (check,
      &(BenchRow){ "Thumbnail", run, NULL, &gray8, &gray16, FILL_NATURAL, NULL, 0 },
      (BenchSizes){ 96, 96, 0 });
}

CHECK_OPERATION (thumbnail)
