#include "widen/widen.h"
#include "operation.h"

/* The last plane has the chroma, and interleaved samples if any has. */
static bool
run (CuvRunner *runner, const void *widen, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_widen, runner, widen, &src->plane[src->n_planes - 1], &dst->plane[0]);
}

static void
check_widen (Check *check)
{
  static const Format *const sources[] = { &gray8, &nv12, &p010, &i420_10, &y42b, &y444_16 };
  static const Format *const targets[] = { &gray8, &gray12, &gray16 };
  const Format *in = CHECK_ONE_OF (check, sources), *out = CHECK_ONE_OF (check, targets);
  CuvColor from = check_usual_color (in), to = check_usual_color (out);

  from.limited = check_pick (check, 0, 1);
  to.limited = check_pick (check, 0, 1);
  CuvWiden widen = cuv_widen_plan (&from, &to, in->model == CUV_MODEL_YUV);
  OperationCase job = { run, &widen, in, out, .out_size = { check->width, check->height } };

  for (int i = 0; i < 2; i++) {
    widen.phase[i] = widen.doubled[i] && job.out_size[i] > 1 && check_pick (check, 0, 1);
    job.out_size[i] -= widen.phase[i];
  }
  check_operation (check, &job, "widen to %s, limited %d to %d, phase %d,%d", out->name,
      from.limited, to.limited, widen.phase[0], widen.phase[1]);
}

static void
bench_widen (Check *check)
{
  const CuvColor from = check_usual_color (&gray8), to = check_usual_color (&gray16);
  const CuvWiden widen = cuv_widen_plan (&from, &to, 0);

  bench_row (check, &(BenchRow){ "Widening", run, &widen, &gray8, &gray16, FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (widen)
