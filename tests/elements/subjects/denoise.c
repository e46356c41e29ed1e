#include "subjects.h"

static const Subject subject = {
  .name = "cudadenoise",
  .description = "cudadenoise @ name=it temporal=0",
  .settings = { LEFT "size=0 sigma-color=0", RIGHT "size=7 sigma-color=60" },
  .with_history = "cudadenoise @ name=it noise=60",
  .variants = { "cudadenoise @", "cudadenoise @ temporal=0 size=5 sigma-color=40 roi=3,5,61,27" },
};

ADD_SUBJECT (subject)
