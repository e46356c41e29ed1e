#include "subjects.h"

static const Subject subject = {
  .name = "cudaintegral",
  .description = "cudaintegral @ name=it output=stddev",
  .settings = { LEFT "size=3 squared=false", RIGHT "size=7 squared=true" },
  .variants = { "cudaintegral @ output=threshold-level size=7",
      "cudaintegral @ output=threshold tables=false" },
};

ADD_SUBJECT (subject)
