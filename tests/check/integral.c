#include "integral/local.h"
#include "operation.h"

typedef struct {
  CuvBuffer sums, squares;
} Tables;

static const Format *const formats[] = { &gray8, &gray8, &gray8, &gray12, &gray16, &p010, &rgb };

static void *
download (Check *check, const void *device, size_t size)
{
  void *host = g_malloc (size);

  if (!cuv_download (check->device, host, device, size, NULL))
    g_error ("%s", check->device->error);
  return host;
}

static void *
new_device_table (size_t size)
{
  g_autofree void *poison = memset (g_malloc (size), 0xa5, size);
  void *table = device_new (size);

  device_copy (table, poison, size);
  return table;
}

static CuvIntegral
new_device_tables (CuvIntegral tables)
{
  tables.sums = new_device_table (cuv_integral_size (&tables, tables.wide));
  if (tables.squares)
    tables.squares = new_device_table (cuv_integral_size (&tables, true));
  return tables;
}

static uint64_t
entry (const void *table, size_t i, bool wide)
{
  return wide ? ((const uint64_t *) table)[i] : ((const uint32_t *) table)[i];
}

/* Frees the device's tables. */
static void
compare_tables (Check *check, const Format *format, Fill fill, const CuvIntegral *c,
    const CuvIntegral *device, bool npp)
{
  for (int squares = 0; squares <= (c->squares != NULL); squares++) {
    const bool wide = squares || c->wide;
    const size_t size = cuv_integral_size (c, wide), across = c->width + 1;
    g_autofree void *table = download (check, squares ? device->squares : device->sums, size);

    record_output (table, size);
    for (size_t i = 0; i < across * (c->height + 1); i++) {
      const uint64_t want = entry (squares ? c->squares : c->sums, i, wide);
      const uint64_t got =
          npp && squares ? (uint64_t) ((double *) table)[i] : entry (table, i, wide);

      if (want != got) {
        g_autofree char *problem =
            g_strdup_printf ("at %zu,%zu C %" G_GUINT64_FORMAT ", %s %" G_GUINT64_FORMAT,
                i % across, i / across, want, npp ? "NPP" : "CUDA", got);
        check_fail (check, format, fill, squares ? "squares" : "sums", problem);
        break;
      }
    }
  }
  device_free (device->sums);
  device_free (device->squares);
}

static bool
keep_tables (CuvRunner *runner, bool squares, CuvIntegral *tables)
{
  tables->sums =
      cuv_reserve (runner, &STATE (runner, Tables)->sums, cuv_integral_size (tables, tables->wide));
  if (squares)
    tables->squares =
        cuv_reserve (runner, &STATE (runner, Tables)->squares, cuv_integral_size (tables, true));
  return tables->sums && (tables->squares || !squares);
}

static void
check_integral (Check *check)
{
  const Operation peer = check_peer (check, "integral_tables");
  const Format *format = peer ? &gray8 : CHECK_ONE_OF (check, formats);
  const Fill fill = check_pick (check, 0, N_FILLS - 1);
  g_auto (Picture) src;

  picture_init (&src, format, check->width, check->height, peer ? NULL : check->rand, false);
  picture_fill (&src, fill, check->rand);

  CuvIntegral c = cuv_integral_of (src.host.plane);
  c.wide |= !peer && check_pick (check, 0, 3) == 0;
  if (!keep_tables (check->host, check_pick (check, 0, 1), &c) ||
      !cuv_integral_c (check->host, src.host.plane, &c))
    g_error ("%s", check->host->error);

  CuvIntegral device = new_device_tables (c);
  if (!CUV_RUN (cuv_integral, check->device, src.device.plane, &device))
    g_error ("%s", check->device->error);
  compare_tables (check, format, fill, &c, &device, false);

  if (peer) {
    device = new_device_tables (c);
    if (!peer (check->device, &device, &src.device, NULL))
      check_fail (check, format, fill, "NPP", check->device->error);
    compare_tables (check, format, fill, &c, &device, true);
  }
}

static bool
integrate (CuvRunner *runner, const CuvImage *src, bool squares, CuvIntegral *tables)
{
  *tables = cuv_integral_of (src->plane);
  return keep_tables (runner, squares, tables) &&
      CUV_RUN (cuv_integral, runner, src->plane, tables);
}

static bool
run_local (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvLocal *local = params;
  CuvIntegral tables;

  return integrate (runner, src, local->output != CUV_LOCAL_MEAN, &tables) &&
      CUV_RUN (cuv_local, runner, local, &tables, src->plane, dst->plane);
}

/* NPP has floats, and only for the windows that are whole. */
static void
check_stddev_against_npp (Check *check, Operation peer)
{
  const CuvLocal params = { CUV_LOCAL_STDDEV, check_pick (check, 1, MIN (check->width, 31)),
    check_pick (check, 1, MIN (check->height, 31)), 0 };
  const Fill fill = check_pick (check, 0, N_FILLS - 1);
  g_auto (Picture) src;
  g_auto (Picture) ours;
  g_auto (Picture) theirs;

  picture_init (&src, &gray8, check->width, check->height, NULL, false);
  picture_init (&ours, &gray8, check->width, check->height, NULL, false);
  picture_init (&theirs, &rgba, check->width, check->height, NULL, false);
  picture_fill (&src, fill, check->rand);
  if (!run_local (check->host, &params, &src.host, &ours.host) ||
      !peer (check->device, &params, &src.device, &theirs.device)) {
    check_fail (check, &gray8, fill, check->host->error, check->device->error);
    return;
  }

  g_autofree float *floats = download (check, theirs.block->device, theirs.block->size);
  for (int y = 0; y <= check->height - params.height; y++) {
    for (int x = 0; x <= check->width - params.width; x++) {
      const int want = cuv_row (ours.host.plane, y + params.height / 2)[x + params.width / 2];
      const float got = floats[y * theirs.host.plane->pitch / 4 + x];

      /* A half for our rounding. */
      if (!(fabsf (got - (float) want) <= 0.501f)) {
        g_autofree char *problem = g_strdup_printf (
            "%dx%d window at %d,%d: C %d, NPP %g", params.width, params.height, x, y, want, got);
        check_fail (check, &gray8, fill, "deviation", problem);
        return;
      }
    }
  }
}

static void
check_local (Check *check)
{
  static const int sides[] = { 1, 2, 3, 15, 40, 301, 2 * CUV_MAX_SIDE };
  const Operation peer = check_peer (check, "local_stddev");
  const Format *format = CHECK_ONE_OF (check, formats);
  const CuvLocal params = { check->index % 4, CHECK_ONE_OF (check, sides),
    CHECK_ONE_OF (check, sides), (float) check_pick (check, -10, 10) / 10 };

  if (peer)
    check_stddev_against_npp (check, peer);
  else
    check_operation (check, &(OperationCase){ run_local, &params, .in = format, .out = format },
        "output %d, %dx%d, k %g", params.output, params.width, params.height, params.k);
}

static bool
run_tables (CuvRunner *runner, const void *squares, const CuvImage *src, const CuvImage *dst)
{
  CuvIntegral tables;

  return integrate (runner, src, *(const bool *) squares, &tables);
}

static void
bench_integral (Check *check)
{
  const bool no = false, yes = true;
  const BenchRow rows[] = {
    { "Integral", run_tables, &no, &gray8, NULL, FILL_NATURAL, "integral", 0 },
    { "Integral with squares", run_tables, &yes, &gray8, NULL, FILL_NATURAL, "integral", 1 },
    { "Integral with squares, 16 bits", run_tables, &yes, &gray16, NULL, FILL_NATURAL, NULL, 0 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (rows); i++)
    bench_row (check, &rows[i]);
}

static void
bench_local (Check *check)
{
  for (int size = 15; size <= 255; size *= 17) {
    const CuvLocal params = { CUV_LOCAL_STDDEV, size, size, 0 };
    g_autofree char *name =
        g_strdup_printf ("Local deviation %dx%d, with its integrals", size, size);

    bench_row (check,
        &(BenchRow){ name, run_local, &params, &gray8, &gray8, FILL_NATURAL, "integral", size });
  }
}

CHECK_OPERATION (integral)
CHECK_OPERATION (local)
