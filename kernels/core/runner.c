#include "core/runner.h"

#include <stdio.h>
#include <stdlib.h>

bool
cuv_release_c (CuvRunner *runner)
{
  free (runner->scratch.data);
  runner->scratch = (CuvBlock){ 0 };
  return true;
}

void *
cuv_scratch_c (CuvRunner *runner, size_t size)
{
  if (size > runner->scratch.size) {
    cuv_release_c (runner);
    runner->scratch.data = malloc (size);
    if (runner->scratch.data)
      runner->scratch.size = size;
    else
      snprintf (runner->error, sizeof runner->error, "no memory for %zu bytes", size);
  }
  return runner->scratch.data;
}
