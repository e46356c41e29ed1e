#include "subjects.h"

#define PERIOD G_STRINGIFY (FRINGE_PERIOD)

static const Subject subject = {
  .name = "cudaftp",
  .description =
      "cudaftp @ name=it ideal-reference=true period=" PERIOD " output-min=-4 output-max=4",
  .settings = { LEFT "bandwidth=0.9 unwrap=true", RIGHT "bandwidth=0.6 unwrap=false" },
  .file_property = "reference-file",
  .no_variants_because = "it warns of frames without fringes",
};

ADD_SUBJECT (subject)
