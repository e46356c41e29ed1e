#include "subjects.h"

static const Subject subject = {
  .name = "cudamedian",
  .description = "cudamedian @ name=it",
  .settings = { LEFT "size=3", RIGHT "size=5" },
  .variants = { "cudamedian @ size=5" },
};

ADD_SUBJECT (subject)
