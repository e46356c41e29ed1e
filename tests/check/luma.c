#include "luma/luma.h"
#include "operation.h"

static bool
run (CuvRunner *runner, const void *format, const CuvImage *src, const CuvImage *dst)
{
  const CuvImage components = split_components (format, src, dst->plane[0].width);

  return CUV_RUN (cuv_luma, runner, &components, &dst->plane[0]);
}

static void
check_luma (Check *check)
{
  static const Format *const formats[] = { &rgb, &bgr, &rgba, &bgra, &rgbp, &rgbp10, &rgbp16 };
  const Format *format = CHECK_ONE_OF (check, formats);

  Format gray = format->depth == 8 ? gray8 : gray16;

  gray.depth = format->depth;
  check_operation (check, &(OperationCase){ run, format, .in = format, .out = &gray }, "luma");
}

static void
bench_luma (Check *check)
{
  bench_row (check, &(BenchRow){ "Luma of RGB", run, &rgb, &rgb, &gray8, FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (luma)
