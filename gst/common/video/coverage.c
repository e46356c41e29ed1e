#include "common/video/coverage.h"

#include <math.h>
#include <string.h>

/* From start up to end. */
typedef struct {
  gint start, end;
} Span;

/* The pixels from `start` on that reach into an interval, whose ends are measured from the edge of
 * pixel 0. 0.1 + 0.2 + 0.7 is not quite 1 in binary. */
static Span
pixels_between (gdouble low, gdouble high, gint start, gint count)
{
  const gdouble first = floor (low + 1e-9), end = ceil (high - 1e-9);

  return (
      Span){ (gint) CLAMP (first, start, start + count), (gint) CLAMP (end, start, start + count) };
}

/* Along x for axis 0, and y for 1. */
static Span
extent (const GstCudaVisionAreas *areas, gint i, gint axis, gint start, gint count)
{
  const gdouble *numbers = areas->numbers + areas->first[i] + axis;
  const gint corners = gst_cuda_vision_area_corners (areas, i);
  gdouble low = numbers[0], high = numbers[0];

  if (!corners)
    return pixels_between (low, low + numbers[2], start, count);
  for (gint corner = 1; corner < corners; corner++) {
    low = MIN (low, numbers[2 * corner]);
    high = MAX (high, numbers[2 * corner]);
  }
  return pixels_between (low + 0.5, high + 0.5, start, count);
}

gboolean
gst_cuda_vision_area_box (const GstCudaVisionAreas *areas, gint i, CuvRect within, CuvRect *box)
{
  const Span x = extent (areas, i, 0, within.x, within.width),
             y = extent (areas, i, 1, within.y, within.height);

  *box = (CuvRect){ x.start, y.start, x.end - x.start, y.end - y.start };
  return box->width > 0 && box->height > 0;
}

static void
mark_between (const CuvPlane *mask, gint y, gdouble a, gdouble b)
{
  const Span span = pixels_between (MIN (a, b) + 0.5, MAX (a, b) + 0.5, 0, mask->width);

  if (span.end > span.start)
    memset (cuv_row (mask, y) + span.start, 1, span.end - span.start);
}

/* The x at which the edge from a to b, which is not level, comes closest to y. */
static gdouble
x_at (const gdouble *a, const gdouble *b, gdouble y)
{
  const gdouble share = (y - a[1]) / (b[1] - a[1]);

  return a[0] + (b[0] - a[0]) * CLAMP (share, 0, 1);
}

typedef struct {
  gdouble x;
  gint turn;
} Crossing;

static gint
leftmost_first (gconstpointer first, gconstpointer second)
{
  const Crossing *a = first, *b = second;

  return (a->x > b->x) - (a->x < b->x);
}

/* A pixel is covered if an edge passes through it, or else if its centre is inside. */
static void
mark_row (const CuvPlane *mask, gint y, const gdouble *xy, gint corners, GArray *crossings)
{
  g_array_set_size (crossings, 0);
  for (gint i = 0; i < corners; i++) {
    const gdouble *a = xy + 2 * i, *b = xy + 2 * ((i + 1) % corners);

    if (MAX (a[1], b[1]) <= y - 0.5 || MIN (a[1], b[1]) >= y + 0.5)
      continue;
    if (a[1] == b[1])
      mark_between (mask, y, a[0], b[0]);
    else
      mark_between (mask, y, x_at (a, b, y - 0.5), x_at (a, b, y + 0.5));
    if ((a[1] <= y) != (b[1] <= y))
      g_array_append_vals (crossings, &(Crossing){ x_at (a, b, y), a[1] <= y ? 1 : -1 }, 1);
  }

  g_array_sort (crossings, leftmost_first);
  const Crossing *crossing = (const Crossing *) crossings->data;
  for (gint i = 0, winding = 0; i + 1 < (gint) crossings->len; i++) {
    winding += crossing[i].turn;
    if (winding)
      mark_between (mask, y, crossing[i].x, crossing[i + 1].x);
  }
}

void
gst_cuda_vision_mark_polygons (const GstCudaVisionAreas *areas, const CuvPlane *mask)
{
  g_autoptr (GArray) crossings = g_array_new (FALSE, FALSE, sizeof (Crossing));

  for (gint i = 0; i < areas->count; i++) {
    const gint corners = gst_cuda_vision_area_corners (areas, i);
    const Span rows = extent (areas, i, 1, 0, mask->height);

    for (gint y = rows.start; corners && y < rows.end; y++)
      mark_row (mask, y, areas->numbers + areas->first[i], corners, crossings);
  }
}
