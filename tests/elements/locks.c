/* Shows GLib's locks to ThreadSanitizer. They are made of futexes in a library that is not
 * instrumented, so it would not know that they order anything. These functions take the place of
 * GLib's for the whole process. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glib-object.h>
#include <sanitizer/tsan_interface.h>

#define EXPORTED __attribute__ ((visibility ("default"), no_sanitize_thread))
/* Threads that race to look a function up store the same address. */
#define GLIBS(function)                     \
  ({                                        \
    static __typeof__ (function) *found;    \
    if (!found)                             \
      found = dlsym (RTLD_NEXT, #function); \
    found;                                  \
  })

EXPORTED void
g_mutex_lock (GMutex *mutex)
{
  GLIBS (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

EXPORTED void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  GLIBS (g_mutex_unlock) (mutex);
}

EXPORTED void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  GLIBS (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

EXPORTED gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  const gboolean signalled = GLIBS (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

EXPORTED void
g_rec_mutex_lock (GRecMutex *mutex)
{
  GLIBS (g_rec_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

EXPORTED void
g_rec_mutex_unlock (GRecMutex *mutex)
{
  __tsan_release (mutex);
  GLIBS (g_rec_mutex_unlock) (mutex);
}

/* Properties are kept in GValues, which only GLib touches. These accesses stand for its own. */
static __attribute__ ((noinline)) void
touch (const volatile GValue *from, volatile GValue *to)
{
  (void) from->data[0].v_uint64;
  to->data[0].v_uint64 += 0;
}

EXPORTED void
g_value_copy (const GValue *from, GValue *to)
{
  touch (from, to);
  GLIBS (g_value_copy) (from, to);
}
