/* Logs what a whole process asks of the CUDA driver, GStreamer's own elements included, to the file
 * $CUDAVISION_TRACE. The driver loads this module when CUDA_INJECTION64_PATH names it.
 *
 * Each line is an event (upload, download, allocate, free, or a function), a number of bytes and a
 * time. Only allocations and frees have a time, because CUPTI may deliver them out of order. */
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <stdio.h>
#include <stdlib.h>

#define BUFFER_SIZE (1 << 20)

static FILE *log_file;

static void
must (CUptiResult result)
{
  if (result != CUPTI_SUCCESS) {
    fprintf (stderr, "CUPTI failed with %d\n", result);
    abort ();
  }
}

static void
log_event (const char *event, uint64_t bytes, uint64_t time)
{
  fprintf (
      log_file, "%s %llu %llu\n", event, (unsigned long long) bytes, (unsigned long long) time);
}

static void
give_buffer (uint8_t **buffer, size_t *size, size_t *max_records)
{
  *buffer = malloc (BUFFER_SIZE);
  *size = BUFFER_SIZE;
  *max_records = 0;
}

static void
log_record (const CUpti_Activity *record)
{
  /* Every version of these records starts with the fields that are read here. */
  const CUpti_ActivityMemcpy5 *copy = (const void *) record;
  const CUpti_ActivityMemory3 *memory = (const void *) record;

  /* A module's variables go when it is unloaded, for which CUPTI has no record of memory. */
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMORY2 &&
      memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC)
    return;
  if (record->kind == CUPTI_ACTIVITY_KIND_MEMORY2)
    log_event (memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION
            ? "allocate"
            : "free",
        memory->bytes, memory->timestamp);
  else if (copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD)
    log_event ("upload", copy->bytes, 0);
  else if (copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH)
    log_event ("download", copy->bytes, 0);
}

static void
take_buffer (CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
  CUpti_Activity *record = NULL;

  while (cuptiActivityGetNextRecord (buffer, used, &record) == CUPTI_SUCCESS)
    log_record (record);
  free (buffer);
}

static void
log_call (void *user_data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
  const CUpti_CallbackData *call = data;

  if (call->callbackSite == CUPTI_API_ENTER)
    log_event (call->functionName, 0, 0);
}

static void
flush (void)
{
  must (cuptiActivityFlushAll (CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

__attribute__ ((visibility ("default"))) int InitializeInjection (void);

int
InitializeInjection (void)
{
  CUpti_SubscriberHandle subscriber;
  const char *path = getenv ("CUDAVISION_TRACE");

  log_file = path ? fopen (path, "w") : NULL;
  if (!log_file)
    abort ();
  must (cuptiSubscribe (&subscriber, log_call, NULL));
  must (cuptiEnableDomain (1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API));
  must (cuptiActivityRegisterCallbacks (give_buffer, take_buffer));
  must (cuptiActivityEnable (CUPTI_ACTIVITY_KIND_MEMCPY));
  must (cuptiActivityEnable (CUPTI_ACTIVITY_KIND_MEMORY2));
  return atexit (flush) == 0;
}
