/* Whoever drops a frame must not wait: not for a stream that still reads it, and not in cudaFree,
 * which waits for the whole GPU. So a thread gives the memory back, once a fence has passed. It
 * polls, because waiting for one stream would hold up the memory of the others. */
#include "gpu.h"
#include "package.h"

#define POLL_MICROSECONDS 500
/* A loop that never waits for its stream would otherwise fill the GPU's memory with frames. */
#define MAX_PENDING 128

typedef struct {
  gpointer data;
  GDestroyNotify destroy;
  GstCudaVisionFence *fence; /* May be NULL. */
  gpointer stream;
} Job;

static GMutex lock;
static GCond added, finished;
static GQueue jobs;
static GThread *thread;
static gboolean stopped;
static GHashTable *lent, *pending; /* Counts, by stream. */

static gint
count (GHashTable **table, gpointer stream, gint change)
{
  if (!*table)
    *table = g_hash_table_new (NULL, NULL);

  const gint sum = GPOINTER_TO_INT (g_hash_table_lookup (*table, stream)) + change;
  if (sum)
    g_hash_table_insert (*table, stream, GINT_TO_POINTER (sum));
  else
    g_hash_table_remove (*table, stream);
  return sum;
}

static gboolean
try_to_finish (Job *job)
{
  if (job->fence && !gst_cuda_vision_fence_free_if_passed (job->fence))
    return FALSE;
  if (job->fence) {
    g_mutex_lock (&lock);
    count (&pending, job->stream, -1);
    g_cond_broadcast (&finished);
    g_mutex_unlock (&lock);
  }
  job->destroy (job->data);
  g_free (job);
  return TRUE;
}

static gpointer
work (gpointer data)
{
  GQueue mine = G_QUEUE_INIT;

  g_mutex_lock (&lock);
  while (!stopped) {
    if (!jobs.length && mine.length)
      g_cond_wait_until (&added, &lock, g_get_monotonic_time () + POLL_MICROSECONDS);
    else if (!jobs.length)
      g_cond_wait (&added, &lock);
    while (jobs.length)
      g_queue_push_tail_link (&mine, g_queue_pop_head_link (&jobs));
    g_mutex_unlock (&lock);

    for (guint left = mine.length; left > 0; left--) {
      Job *job = g_queue_pop_head (&mine);

      if (!try_to_finish (job))
        g_queue_push_tail (&mine, job);
    }
    g_mutex_lock (&lock);
  }
  g_mutex_unlock (&lock);
  return NULL;
}

/* With the lock held. */
static void
submit (const Job *job)
{
  if (!thread && !stopped)
    thread = g_thread_new ("cudavision-free", work, NULL);
  g_queue_push_tail (&jobs, g_memdup2 (job, sizeof *job));
  g_cond_signal (&added);
}

void
gst_cuda_vision_release (gpointer data, GDestroyNotify destroy)
{
  g_mutex_lock (&lock);
  submit (&(Job){ .data = data, .destroy = destroy });
  g_mutex_unlock (&lock);
}

void
gst_cuda_vision_lend (gpointer stream)
{
  g_mutex_lock (&lock);
  while (!stopped && count (&pending, stream, 0) >= MAX_PENDING)
    g_cond_wait (&finished, &lock);
  count (&lent, stream, 1);
  g_mutex_unlock (&lock);
}

void
gst_cuda_vision_release_after (
    gpointer context, gpointer stream, gpointer data, GDestroyNotify destroy)
{
  GstCudaVisionFence *fence =
      g_atomic_int_get (&stopped) ? NULL : gst_cuda_vision_fence_new (context, stream);

  g_mutex_lock (&lock);
  count (&lent, stream, -1);
  count (&pending, stream, fence != NULL);
  submit (&(Job){ data, destroy, fence, stream });
  g_mutex_unlock (&lock);
}

gboolean
gst_cuda_vision_is_lent_to (gpointer stream)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  return count (&lent, stream, 0) > 0;
}

void
gst_cuda_vision_stop_releasing (void)
{
  g_mutex_lock (&lock);
  g_atomic_int_set (&stopped, TRUE);
  GThread *running = g_steal_pointer (&thread);
  g_cond_signal (&added);
  g_cond_broadcast (&finished);
  g_mutex_unlock (&lock);
  if (running)
    g_thread_join (running);
}
