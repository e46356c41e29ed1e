#include <stdlib.h>

#include "benchmark.h"

#define RUNS 3

typedef struct {
  const Work *work;
  gpointer item;
  gint64 deadline;
  GThread *thread;
} Worker;

static gpointer
repeat (gpointer data)
{
  const Worker *worker = data;

  do
    worker->work->step (worker->item);
  while (g_get_monotonic_time () < worker->deadline);
  return NULL;
}

static gint
count_all (const Work *work)
{
  gint frames = 0;

  for (gint i = 0; i < work->n_items; i++)
    frames += work->count (work->items[i]);
  return frames;
}

/* The device is idle when the clock starts, and again when it stops. */
static gdouble
time_run (const Work *work, gdouble seconds)
{
  g_autofree Worker *workers = g_new (Worker, work->n_items);

  device.finish ();
  const gint64 begun = g_get_monotonic_time ();
  const gint before = count_all (work);

  for (gint i = 0; i < work->n_items; i++) {
    workers[i] = (Worker){ work, work->items[i], begun + (gint64) (seconds * 1e6), NULL };
    workers[i].thread = g_thread_new ("stream", repeat, &workers[i]);
  }
  for (gint i = 0; i < work->n_items; i++)
    g_thread_join (workers[i].thread);

  const gint frames = count_all (work) - before;
  device.finish ();
  return 1e6 * frames / (gdouble) (g_get_monotonic_time () - begun);
}

static int
compare_rates (const void *a, const void *b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

gdouble
frames_per_second (const Work *work, gdouble seconds)
{
  gdouble rates[RUNS];

  for (gint run = 0; run < RUNS; run++)
    rates[run] = time_run (work, seconds / RUNS);
  qsort (rates, RUNS, sizeof *rates, compare_rates);
  return rates[RUNS / 2];
}
