/* Times an operation, NPP's counterpart and a copy of as many bytes, all in the same way.
 * Each row is a line of JSON, in microseconds. tests/benchmark makes tables of them. */
#include <math.h>

#include "check.h"
#include "copy/copy.h"
#include "series.h"

#define FRAMES 16 /* In rotation, which at 4K is several times the largest L2 cache. */
#define CALLS 64
#define RUNS 5
#define CACHED 4
#define UNFILLED N_FILLS
#define LONGEST_RUN_MS 5.0f /* Slow operations get fewer calls, and the slowest only one. */

bool
bench_wants (const Check *check, const char *name)
{
  return g_regex_match (check->rows, name, 0, NULL);
}

typedef struct {
  Fill fill;
  int width, height;
  Picture picture[FRAMES];
} Frames;

/* Rows mostly need the frames of an earlier one, and making those takes longer than timing them. */
static const Picture *
get_frames (Check *check, GQueue *cache, const Format *format, int width, int height, Fill fill)
{
  for (const GList *link = cache->head; link; link = link->next) {
    const Frames *old = link->data;

    if (old->picture->format == format && old->width == width && old->height == height &&
        old->fill == fill)
      return old->picture;
  }

  if (cache->length == CACHED) {
    g_autofree Frames *oldest = g_queue_pop_tail (cache);

    for (int i = 0; i < FRAMES; i++)
      picture_clear (&oldest->picture[i]);
  }

  Frames *frames = g_new (Frames, 1);
  Picture *first = frames->picture;
  frames->fill = fill;
  frames->width = width;
  frames->height = height;
  for (Picture *picture = first; picture < first + FRAMES; picture++) {
    picture_init (picture, format, width, height, NULL, false);
    if (picture == first && fill != UNFILLED)
      picture_fill (first, fill == FILL_MOVING ? FILL_NATURAL : fill, check->rand);
    for (int plane = 0; picture > first && plane < first->host.n_planes; plane++)
      device_copy (
          picture->block[plane].device, first->block[plane].device, first->block[plane].size);
  }
  for (int i = FRAMES - 1; fill == FILL_MOVING && i >= 0; i--)
    series_next (check, first, i, 0.02, first + i);
  g_queue_push_head (cache, frames);
  return first;
}

static int
compare_floats (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

/* An operation with its frames. */
typedef struct {
  const char *name, *whose;
  Operation operation;
  const void *params;
  const Picture *src, *dst;
} Timed;

static float
time_calls (CuvRunner *runner, const Timed *timed, int first, int calls, bool queued)
{
  bool ok = true;

  if (queued)
    device_hold (runner);
  device_start_clock (runner);
  for (int i = first; ok && i < first + calls; i++)
    ok = timed->operation (
        runner, timed->params, &timed->src[i % FRAMES].device, &timed->dst[i % FRAMES].device);

  const float milliseconds = device_stop_clock (runner);
  return ok ? milliseconds / (float) calls : NAN;
}

static double
median_time (CuvRunner *runner, const Timed *timed, bool queued)
{
  float runs[RUNS];

  /* The first call allocates and plans. */
  if (isnan (time_calls (runner, timed, 0, 1, false)))
    return NAN;

  const float one = time_calls (runner, timed, 1, 1, false);
  if (isnan (one) || one > RUNS * LONGEST_RUN_MS)
    return one;

  const int calls = (int) CLAMP (LONGEST_RUN_MS / one, 1, CALLS);
  for (int run = 0; run < RUNS; run++) {
    runs[run] = time_calls (runner, timed, 2 + run * calls, calls, queued);
    if (isnan (runs[run]))
      return NAN;
  }
  qsort (runs, RUNS, sizeof (float), compare_floats);
  return runs[RUNS / 2];
}

/* NaN for a call that fails, so that the other rows go on. */
static double
microseconds (Check *check, const Timed *timed, bool queued)
{
  const double milliseconds = median_time (check->device, timed, queued);

  if (isnan (milliseconds)) {
    g_print ("%s (%s): %s\n", timed->name, timed->whose, check->device->error);
    check->failures++;
  }
  return 1000 * milliseconds;
}

/* Leaves that one in `theirs`. NaN without NPP. */
static double
time_fastest_peer (Check *check, const char *names, Timed *theirs)
{
  g_auto (GStrv) routes = g_strsplit (names && check->peers ? names : "", " ", -1);
  double least = NAN;

  for (char **name = routes; *name; name++) {
    Timed route = *theirs;

    route.operation = check_peer (check, *name);
    const double time = microseconds (check, &route, check->queued);
    if (isnan (least) || time < least) {
      least = time;
      *theirs = route;
    }
  }
  return least;
}

static uint8_t *
download_output (CuvRunner *runner, const Timed *timed)
{
  const size_t size = timed->dst->block[0].size;
  uint8_t *output = g_malloc (size), *on_device = timed->dst->block[0].device;

  if (!cuv_fill (runner, on_device, 0, size) ||
      !timed->operation (runner, timed->params, &timed->src->device, &timed->dst->device) ||
      !cuv_download (runner, output, on_device, size, NULL))
    g_error ("%s", runner->error);
  return output;
}

/* For outputs with one plane of bytes. */
static void
print_differences (CuvRunner *runner, const Timed *ours, const Timed *theirs)
{
  g_autofree uint8_t *a = download_output (runner, ours), *b = download_output (runner, theirs);
  const CuvPlane *plane = &ours->dst->host.plane[0];
  int count = 0, largest = 0;

  for (ptrdiff_t at = 0; at < (ptrdiff_t) ours->dst->block[0].size; at++) {
    count += a[at] != b[at];
    largest = MAX (largest, abs (a[at] - b[at]));
  }
  g_print (", \"differing\": %.6f, \"largest\": %d",
      (double) count / cuv_row_bytes (plane) / plane->height, largest);
}

static void
print_time (const char *key, double time)
{
  if (isnan (time))
    g_print (", \"%s\": null", key);
  else
    g_print (", \"%s\": %.2f", key, time);
}

static bool
copy (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_copy, runner, src, dst);
}

static size_t
count_bytes (const CuvImage *image)
{
  size_t bytes = 0;

  for (int i = 0; i < image->n_planes; i++)
    bytes += (size_t) cuv_row_bytes (&image->plane[i]) * image->plane[i].height;
  return bytes;
}

void
bench_row (Check *check, const BenchRow *row)
{
  bench_sized_row (check, row, (BenchSizes){ check->width, check->height, 0 });
}

void
bench_sized_row (Check *check, const BenchRow *row, BenchSizes sizes)
{
  static GQueue sources, destinations, copy_sources, copy_destinations;

  if (!bench_wants (check, row->name))
    return;

  const Picture *src =
      get_frames (check, &sources, row->in, check->width, check->height, row->fill);
  const Picture *dst = get_frames (check, &destinations, row->out ? row->out : &gray8,
      sizes.out_width, sizes.out_height, UNFILLED);
  const size_t traffic = (sizes.bytes_read ? sizes.bytes_read : count_bytes (&src->host)) +
      (row->out ? count_bytes (&dst->host) : 0);
  const int copy_height = (int) (traffic / 2 / check->width);
  const Timed ours = { row->name, "ours", row->operation, row->params, src, dst };
  Timed theirs = { row->name, "NPP", NULL, &row->peer_size, src, dst };
  const Timed copying = { row->name, "the copy", copy, NULL,
    get_frames (check, &copy_sources, &gray8, check->width, copy_height, UNFILLED),
    get_frames (check, &copy_destinations, &gray8, check->width, copy_height, UNFILLED) };
  const double time = microseconds (check, &ours, check->queued);

  if (isnan (time))
    return;

  const double launched = check->queued ? microseconds (check, &ours, false) : time;
  const double copy_time = microseconds (check, &copying, check->queued);
  const double npp = time_fastest_peer (check, row->peer, &theirs);

  g_print (
      "{\"name\": \"%s\", \"width\": %d, \"height\": %d", row->name, check->width, check->height);
  print_time ("time", time);
  print_time ("launched", launched);
  print_time ("copy", copy_time);
  print_time ("npp", npp);
  if (theirs.operation && check->queued && !isnan (npp) && row->out == &rgb)
    print_differences (check->device, &ours, &theirs);
  g_print ("}\n");
}

void
bench_layouts (Check *check, Operation operation, const void *params, const char *peer,
    int peer_size, const char *name, ...)
{
  static const Format *const formats[] = { &gray8, &gray16, &rgb, &rgba };
  va_list arguments;

  va_start (arguments, name);
  g_autofree char *text = g_strdup_vprintf (name, arguments);
  va_end (arguments);

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *title = g_strconcat (text, ", ", formats[i]->name, NULL);
    /* NPP's Sobel filters take no unsigned 16-bit samples. */
    const bool has_peer = formats[i] != &gray16 || g_strcmp0 (peer, "sobel") != 0;

    bench_row (check,
        &(BenchRow){ title, operation, params, formats[i], formats[i], FILL_NATURAL,
            has_peer ? peer : NULL, peer_size });
  }
}
