#include "record.h"

/* Of GByteArrays, the innermost first. */
static GQueue records;

void
record_output (const void *data, size_t size)
{
  if (records.head)
    g_byte_array_append (records.head->data, data, size);
}

void
record_begin (void)
{
  g_queue_push_head (&records, g_byte_array_new ());
}

char *
record_end (void)
{
  g_autoptr (GByteArray) record = g_queue_pop_head (&records);

  return record->len ? g_compute_checksum_for_data (G_CHECKSUM_MD5, record->data, record->len)
                     : NULL;
}
