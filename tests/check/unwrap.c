/* The phases are noise, so any edge that differs between the two trees is likely to show. */
#include "unwrap/unwrap.h"
#include "check.h"

typedef enum {
  COST_NOISE,
  COST_TIES,
  COST_FLAT, /* Long chains in the first round. */
  COST_RULER, /* Trees pair off, which takes the most rounds. */
  COST_BASINS, /* As from fringes. */
  COST_SLOPE, /* Long chains in the second round. */
  N_COSTS
} Costs;

static uint32_t
make_cost (Check *check, Costs costs, int x, int y)
{
  switch (costs) {
    case COST_NOISE:
      return g_rand_int (check->rand) >> (32 - CUV_UNWRAP_COST_BITS);
    case COST_TIES:
      return check_pick (check, 0, 2);
    case COST_RULER:
      return MAX (g_bit_nth_lsf (x + 1, -1), g_bit_nth_lsf (y + 1, -1));
    case COST_BASINS:
      return 50 * (abs (x % 14 - 7) + abs (y % 18 - 9)) + check_pick (check, 0, 40);
    case COST_SLOPE:
      return x % 3 && y % 3 ? 0 : 1 + x + y;
    default:
      return (1 << CUV_UNWRAP_COST_BITS) - 1;
  }
}

typedef struct {
  CuvBuffer phase, cost, turns;
} UnwrapArrays;

static int32_t *
unwrap (CuvRunner *runner, int width, int height, const float *phase, const uint32_t *cost)
{
  const size_t size = sizeof (float) * width * height;
  UnwrapArrays *arrays = STATE (runner, UnwrapArrays);
  const CuvUnwrap job = { width, height, cuv_reserve (runner, &arrays->phase, size),
    cuv_reserve (runner, &arrays->cost, size), cuv_reserve (runner, &arrays->turns, size) };
  int32_t *turns = g_malloc (size);

  if (!job.phase || !job.cost || !job.turns || !cuv_upload (runner, job.phase, phase, size, NULL) ||
      !cuv_upload (runner, job.cost, cost, size, NULL) || !CUV_RUN (cuv_unwrap, runner, &job) ||
      !cuv_download (runner, turns, job.turns, size, NULL))
    g_error ("%s", runner->error);
  return turns;
}

static void
check_unwrap (Check *check)
{
  const int width = check->width, height = check->height;
  const Costs costs = (check->index + check->index / 50 + 3) % N_COSTS;
  g_autofree float *phase = g_new (float, (gsize) width *height);
  g_autofree uint32_t *cost = g_new (uint32_t, (gsize) width * height);

  for (int i = 0; i < width * height; i++) {
    phase[i] = (float) g_rand_double_range (check->rand, -0.5, 0.5);
    cost[i] = make_cost (check, costs, i % width, i / width);
  }

  g_autofree int32_t *want = unwrap (check->host, width, height, phase, cost);
  g_autofree int32_t *got = unwrap (check->device, width, height, phase, cost);
  record_output (got, sizeof *got * width * height);
  if (memcmp (want, got, sizeof *want * width * height) != 0)
    check_fail (check, &gray8, (Fill) costs, "turns", "differ");
}

/* Samples serve as both arrays. As floats they are near 0, and as costs random, with ties. */
static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane *in = &src->plane[0];
  const CuvUnwrap job = { in->width, in->height, (float *) in->data, (uint32_t *) in->data,
    (int32_t *) dst->plane[0].data };

  return CUV_RUN (cuv_unwrap, runner, &job);
}

static void
bench_unwrap (Check *check)
{
  bench_row (check,
      &(BenchRow){ "Unwrapping, random costs", run, NULL, &rgba, &rgba, FILL_NEAR_ZERO, NULL, 0 });
}

CHECK_OPERATION (unwrap)
