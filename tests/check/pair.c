#include "pair.h"

#include <math.h>

void
pair_init (Pair *pair, Check *check, const Format *format)
{
  GRand *layout = check->peers ? NULL : check->rand;

  picture_init (&pair->a, format, check->width, check->height, layout, false);
  picture_init (&pair->b, format, check->width, check->height, layout, false);
}

void
pair_clear (Pair *pair)
{
  picture_clear (&pair->a);
  picture_clear (&pair->b);
}

static void
copy_with_changes (Pair *pair, int index, int step)
{
  CuvPlane from = pair->a.host.plane[index], to = pair->b.host.plane[index];

  from.width *= from.channels;
  from.channels = to.channels = 1;
  for (int y = 0; y < from.height; y++)
    for (int x = 0; x < from.width; x++)
      cuv_store (&to, cuv_row (&to, y), x,
          cuv_load (&from, cuv_row (&from, y), x) + ((x + 7 * y) % step ? 0 : (x + y) % 7 - 3));
  device_copy (pair->b.block[index].device, pair->b.block[index].host, pair->b.block[index].size);
}

void
pair_fill (Pair *pair, Check *check)
{
  static const int steps[] = { 0, 0, 1, 997 };
  const int step = CHECK_ONE_OF (check, steps);

  check_next_frame (check);

  pair->fill = check_pick (check, 0, N_FILLS - 1);
  picture_fill (&pair->a, pair->fill, check->rand);
  if (!step)
    picture_fill (&pair->b, check_pick (check, 0, N_FILLS - 1), check->rand);
  for (int i = 0; step && i < pair->a.host.n_planes; i++)
    copy_with_changes (pair, i, step);
}

void
pair_expect (const Pair *pair, Check *check, const char *field, const char *source, double want,
    double got, double tolerance)
{
  static GData *counts;

  record_output (&got, sizeof got);

  if (want == got || fabs (want - got) <= tolerance || (isnan (want) && isnan (got)))
    return;

  const int count = GPOINTER_TO_INT (g_datalist_get_data (&counts, field));
  g_datalist_set_data (&counts, field, GINT_TO_POINTER (count + 1));
  check->failures++;
  if (count < 4)
    g_print ("  case %d, %s %dx%d, fill %d, %s: C %.17g, %s %.17g\n", check->index,
        pair->a.format->name, check->width, check->height, pair->fill, field, want, source, got);
}
