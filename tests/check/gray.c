#include "gray/gray.h"
#include "copy/copy.h"
#include "operation.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const Format *format = params;
  const CuvImage from = { 1, { src->plane[0] } }, to = { 1, { dst->plane[0] } };

  return CUV_RUN (cuv_copy, runner, &from, &to) &&
      CUV_RUN (cuv_gray, runner, format->model == CUV_MODEL_RGB, src, dst);
}

static void
check_gray (Check *check)
{
  const Format *format = check_format (check);

  check_operation (check, &(OperationCase){ run, format, .in = format, .out = format }, "gray");
}

static void
bench_gray (Check *check)
{
  bench_row (check,
      &(BenchRow){ "Copy of luma, as gray NV12", run, &nv12, &nv12, &nv12, FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (gray)
