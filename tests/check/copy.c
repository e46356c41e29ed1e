#include "copy/copy.h"
#include "operation.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_copy, runner, src, dst);
}

static void
check_copy (Check *check)
{
  static const Format *const formats[] = { &gray8, &gray16, &nv12, &p010, &i420, &rgb, &rgba,
    &rgbp };
  const Format *format = CHECK_ONE_OF (check, formats);

  check_operation (check, &(OperationCase){ run, NULL, .in = format, .out = format }, "copy");
}

static void
bench_copy (Check *check)
{
  bench_row (check, &(BenchRow){ "Copy, NV12", run, NULL, &nv12, &nv12, FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (copy)
