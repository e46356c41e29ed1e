#include "core/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fft/fft.h"

static void
clear (CuvBlock *block)
{
  free (block->data);
  *block = (CuvBlock){ 0 };
}

bool
cuv_release_c (CuvRunner *runner)
{
  clear (&runner->scratch);
  for (int slot = 0; slot < CUV_SLOTS; slot++)
    clear (&runner->kept[slot]);
  return cuv_fft_release_c (runner);
}

static void *
grow (CuvRunner *runner, CuvBlock *block, size_t size)
{
  if (size > block->size) {
    clear (block);
    block->data = calloc (size, 1);
    if (block->data)
      block->size = size;
    else
      snprintf (runner->error, sizeof runner->error, "no memory for %zu bytes", size);
  }
  return block->data;
}

void *
cuv_scratch_c (CuvRunner *runner, size_t size)
{
  runner->primed &= size <= runner->scratch.size;
  return grow (runner, &runner->scratch, size);
}

void *
cuv_keep_c (CuvRunner *runner, int slot, size_t size)
{
  return grow (runner, &runner->kept[slot], size);
}

bool
cuv_upload_c (CuvRunner *runner, void *to, const void *host, size_t size)
{
  memcpy (to, host, size);
  return true;
}

bool
cuv_download_c (CuvRunner *runner, void *host, const void *from, size_t size)
{
  memcpy (host, from, size);
  return true;
}
