#include "filters/held.h"

#define MAX_HELD 16384

typedef GstCudaVisionHeld Held;

static GstClockTime
age_of (const Held *held, GstClockTime now)
{
  return MAX (held->seen, now) - MIN (held->seen, now);
}

static gint
in_raster_order (gconstpointer first, gconstpointer second)
{
  const CuvRect *a = &((const Held *) first)->box, *b = &((const Held *) second)->box;

  if (a->y != b->y || a->x != b->x)
    return a->y != b->y ? a->y - b->y : a->x - b->x;
  return a->width != b->width ? a->width - b->width : a->height - b->height;
}

static Held
join (const Held *first, const Held *second, GstClockTime now)
{
  const CuvRect a = first->box, b = second->box;
  const gint x = MIN (a.x, b.x), y = MIN (a.y, b.y);

  return (Held){
    { x, y, MAX (a.x + a.width, b.x + b.width) - x, MAX (a.y + a.height, b.y + b.height) - y },
    (age_of (first, now) < age_of (second, now) ? first : second)->seen,
  };
}

static void
forget_old (GArray *held, GstClockTime now, GstClockTime hold)
{
  Held *all = (Held *) held->data;
  guint kept = 0;

  for (guint i = 0; hold && i < held->len; i++)
    if (age_of (&all[i], now) <= hold)
      all[kept++] = all[i];
  g_array_set_size (held, kept);
}

/* Joins boxes that follow each other: those that are equal, or else each pair. */
static void
join_neighbours (GArray *held, GstClockTime now, gboolean pairs)
{
  Held *all = (Held *) held->data;
  guint kept = 0;

  for (guint i = 0; i < held->len; i++) {
    if (pairs ? i % 2 : kept && in_raster_order (&all[kept - 1], &all[i]) == 0)
      all[kept - 1] = join (&all[kept - 1], &all[i], now);
    else
      all[kept++] = all[i];
  }
  g_array_set_size (held, kept);
}

void
gst_cuda_vision_hold (GArray *held, const GArray *regions, GstClockTime now, GstClockTime hold)
{
  forget_old (held, now, hold);
  while (held->len > MAX_HELD)
    join_neighbours (held, now, TRUE);
  for (guint i = 0; i < regions->len; i++)
    g_array_append_vals (
        held, &(Held){ g_array_index (regions, GstCudaVisionRegion, i).box, now }, 1);
  g_array_sort (held, in_raster_order);
  join_neighbours (held, now, FALSE);
}
