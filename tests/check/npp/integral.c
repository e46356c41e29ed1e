#include "integral/local.h"
#include "peer.h"

#define TABLE_AND_PITCH(table, entry, tables) (table), ((tables).width + 1) * (int) sizeof (entry)

/* NPP's sums are signed and wrap, which leaves the same bits. Its squares are doubles. */
static bool
integrate (CuvRunner *runner, const CuvImage *src, CuvIntegral tables)
{
  if (!tables.squares)
    return NPP (runner, nppiIntegral_8u32s_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
        TABLE_AND_PITCH (tables.sums, Npp32s, tables), size_of (src), 0, context);
  return NPP (runner, nppiSqrIntegral_8u32s64f_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
      TABLE_AND_PITCH (tables.sums, Npp32s, tables),
      TABLE_AND_PITCH ((Npp64f *) tables.squares, Npp64f, tables), size_of (src), 0, 0, context);
}

/* The deviations of the whole windows, as floats. */
static bool
deviate (CuvRunner *runner, CuvIntegral tables, int width, int height, const CuvPlane *dst)
{
  const NppiSize windows = { tables.width - width + 1, tables.height - height + 1 };
  const NppiRect window = { 0, 0, width, height };

  return NPP (runner, nppiRectStdDev_32s32f_C1R_Ctx, TABLE_AND_PITCH (tables.sums, Npp32s, tables),
      TABLE_AND_PITCH ((Npp64f *) tables.squares, Npp64f, tables), (Npp32f *) dst->data,
      (int) dst->pitch, windows, window, context);
}

/* params is the CuvIntegral to fill. */
PEER (integral_tables)
{
  return peer_prepare (runner, 0) && integrate (runner, src, *(const CuvIntegral *) params);
}

static CuvIntegral
tables_in (uint8_t *buffer, const CuvImage *src, bool squares)
{
  CuvIntegral tables = cuv_integral_of (&src->plane[0]);

  tables.sums = buffer;
  if (squares)
    tables.squares = (uint64_t *) (buffer + (cuv_integral_size (&tables, false) | 255) + 1);
  return tables;
}

/* params is a CuvLocal, and dst has room for floats. */
PEER (local_stddev)
{
  const CuvLocal *local = params;
  uint8_t *buffer = peer_prepare (runner, 0);

  return buffer && integrate (runner, src, tables_in (buffer, src, true)) &&
      deviate (runner, tables_in (buffer, src, true), local->width, local->height, dst->plane);
}

/* For the benchmark. The size is 0 for sums, 1 for squares too, or that of a window. */
PEER (integral)
{
  const int size = *(const int *) params, width = src->plane[0].width;
  const size_t entries = ((size_t) (width + 1) * (src->plane[0].height + 1) | 255) + 1;
  uint8_t *buffer = peer_prepare (runner, 0) ? cuv_scratch (runner, 16 * entries + 256) : NULL;

  if (!buffer)
    return false;

  const CuvIntegral tables = tables_in (buffer, src, size > 0);
  const CuvPlane floats = { .data = buffer + 12 * entries + 256, .pitch = 4 * width };
  return integrate (runner, src, tables) &&
      (size < 2 || deviate (runner, tables, size, size, &floats));
}
