#include "subjects.h"

static const Subject subject = {
  .name = "cudaconvolve",
  .description = "cudaconvolve @ name=it size=5",
  .settings = { LEFT "kernel=1,-1;-1,2", RIGHT "kernel=-1,3,-1" },
  .variants = { "cudaconvolve @ size=5 roi=1,1,9999,9999", "cudaconvolve @ filter=sharpen" },
};

ADD_SUBJECT (subject)
