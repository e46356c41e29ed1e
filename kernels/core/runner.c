#include "core/runner.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CuvAllocation {
  struct CuvAllocation *next;
  const CuvAllocator *allocator;
  void *data;
  size_t size;
  bool kept;
  void *in_transit; /* The content, during a move. */
};

bool
cuv_fail (CuvRunner *runner, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (runner->error, sizeof runner->error, format, arguments);
  va_end (arguments);
  return false;
}

/* Buffers. */

static bool
create_on_host (CuvRunner *runner, void **data, size_t size)
{
  *data = calloc (size, 1);
  return *data || cuv_fail (runner, "no memory for %zu bytes", size);
}

static bool
destroy_on_host (CuvRunner *runner, void *data)
{
  free (data);
  return true;
}

static const CuvAllocator host_allocator = { create_on_host, destroy_on_host };

static bool
empty (CuvRunner *runner, struct CuvAllocation *allocation)
{
  void *data = allocation->data;

  free (allocation->in_transit);
  allocation->data = allocation->in_transit = NULL;
  allocation->size = 0;
  return !data || allocation->allocator->destroy (runner, data);
}

bool
cuv_release (CuvRunner *runner)
{
  bool ok = true;

  while (runner->allocations) {
    struct CuvAllocation *allocation = runner->allocations;

    runner->allocations = allocation->next;
    ok &= empty (runner, allocation);
    free (allocation);
  }
  runner->epoch = 0;
  return ok;
}

static bool
is_attached (const CuvRunner *runner, const CuvBuffer *buffer)
{
  return buffer->allocation && buffer->epoch == runner->epoch;
}

static bool
attach (CuvRunner *runner, const CuvAllocator *allocator, CuvBuffer *buffer)
{
  static atomic_uint_fast64_t epochs;
  struct CuvAllocation *allocation = malloc (sizeof *allocation);

  if (!allocation)
    return cuv_fail (runner, "no memory for %zu bytes", sizeof *allocation);
  *allocation = (struct CuvAllocation){ .next = runner->allocations, .allocator = allocator };
  runner->allocations = allocation;
  if (!runner->epoch)
    runner->epoch = ++epochs;
  *buffer = (CuvBuffer){ allocation, runner->epoch };
  return true;
}

size_t
cuv_buffer_size (const CuvRunner *runner, const CuvBuffer *buffer)
{
  return is_attached (runner, buffer) ? buffer->allocation->size : 0;
}

void *
cuv_reserve_with (CuvRunner *runner, const CuvAllocator *allocator, CuvBuffer *buffer, size_t size)
{
  if (!is_attached (runner, buffer) && !attach (runner, allocator, buffer))
    return NULL;

  struct CuvAllocation *allocation = buffer->allocation;
  if (size > allocation->size) {
    if (!empty (runner, allocation) || !allocator->create (runner, &allocation->data, size))
      return NULL;
    allocation->size = size;
  }
  return allocation->data;
}

void *
cuv_reserve_host (CuvRunner *runner, CuvBuffer *buffer, size_t size)
{
  return cuv_reserve_with (runner, &host_allocator, buffer, size);
}

void *
cuv_reserve (CuvRunner *runner, CuvBuffer *buffer, size_t size)
{
#if CUV_HAVE_CUDA
  if (runner->cuda)
    return cuv_reserve_with (runner, &cuv_device_allocator, buffer, size);
#endif
  return cuv_reserve_host (runner, buffer, size);
}

void *
cuv_scratch (CuvRunner *runner, size_t size)
{
  return cuv_reserve (runner, &runner->scratch, size);
}

void *
cuv_counters (CuvRunner *runner, size_t size)
{
  return cuv_reserve (runner, &runner->counters, size);
}

/* Their content. */

static bool
cuv_fill_c (CuvRunner *runner, void *data, uint8_t byte, size_t size)
{
  memset (data, byte, size);
  return true;
}

bool
cuv_fill (CuvRunner *runner, void *data, uint8_t byte, size_t size)
{
  return CUV_RUN (cuv_fill, runner, data, byte, size);
}

static bool
cuv_transfer_c (CuvRunner *runner, bool upload, void *to, const void *from, size_t size)
{
  memcpy (to, from, size);
  return true;
}

bool
cuv_upload (CuvRunner *runner, void *to, const void *host, size_t size, const char *cause)
{
  cuv_note_transfer (runner, true, size, cause);
  return CUV_RUN (cuv_transfer, runner, true, to, host, size);
}

bool
cuv_download (CuvRunner *runner, void *host, const void *from, size_t size, const char *cause)
{
  cuv_note_transfer (runner, false, size, cause);
  return CUV_RUN (cuv_transfer, runner, false, host, from, size);
}

/* Results. */

void
cuv_gather (CuvRunner *runner)
{
  runner->gathering = true;
}

static bool
cuv_collect_c (CuvRunner *runner)
{
  return true;
}

bool
cuv_collect (CuvRunner *runner, bool ok)
{
  ok = ok && CUV_RUN (cuv_collect, runner);
  runner->gathering = false;
  runner->n_pending = 0;
  return ok;
}

/* Moves. */

#define FOR_A_MOVE "to bring a history or a reference to another CUDA context"

void
cuv_keep (const CuvBuffer *buffer)
{
  buffer->allocation->kept = true;
}

static bool
move_out (CuvRunner *runner, struct CuvAllocation *allocation)
{
  const size_t size = allocation->size;
  void *copy;

  if (!allocation->kept || !allocation->data)
    return empty (runner, allocation);
  if (allocation->allocator == &host_allocator)
    return true;

  const bool copied = create_on_host (runner, &copy, size) &&
      cuv_download (runner, copy, allocation->data, size, FOR_A_MOVE);
  const bool ok = empty (runner, allocation) && copied;
  allocation->in_transit = copy;
  allocation->size = size;
  return ok;
}

bool
cuv_move_out (CuvRunner *runner)
{
  bool ok = true;

  /* Those first, because a download waits on an event, which is an allocation too. */
  for (int kept = 1; kept >= 0; kept--)
    for (struct CuvAllocation *each = runner->allocations; each; each = each->next)
      if (each->kept == kept)
        ok &= move_out (runner, each);
  runner->processors = runner->source_arch = 0;
  return ok;
}

bool
cuv_move_in (CuvRunner *runner)
{
  for (struct CuvAllocation *each = runner->allocations; each; each = each->next) {
    if (each->in_transit &&
        !(each->allocator->create (runner, &each->data, each->size) &&
            cuv_upload (runner, each->data, each->in_transit, each->size, FOR_A_MOVE)))
      return false;
    free (each->in_transit);
    each->in_transit = NULL;
  }
  return true;
}

/* The log. */

void
cuv_note_method (CuvRunner *runner, const char *operation, const char *method)
{
  if (runner->observer)
    runner->observer->method (runner, operation, method);
}

void
cuv_note_transfer (CuvRunner *runner, bool upload, size_t size, const char *cause)
{
  if (runner->observer && runner->cuda)
    runner->observer->transfer (runner, upload, size, cause);
}
