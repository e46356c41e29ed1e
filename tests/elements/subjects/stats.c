#include "subjects.h"

static const Subject subject = {
  .name = "cudastats",
  .description = "cudastats @ name=it measure=basic+histogram bins=8 overlay=true",
  .settings = { LEFT "levels=0,99,256 overlay=false", RIGHT "levels=0,50,150,256 overlay=true" },
  .with_history = "cudastats @ name=it measure=health",
  .variants = { "cudastats @",
      "cudastats @ measure=histogram+in-range overlay=true roi=3,5,61,27" },
};

ADD_SUBJECT (subject)
