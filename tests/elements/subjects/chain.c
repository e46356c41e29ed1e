#include "subjects.h"

static const Subject subject = {
  .name = "chain",
  .description = "cudamedian @ ! cudahisteq @ ! cudaconvolve @ filter=sharpen"
                 " ! cudastats @ name=it measure=basic+health ! cudanv12convert @",
  .settings = { LEFT "measure=basic", RIGHT "measure=health" },
  .no_variants_because = "its elements have their own",
};

ADD_SUBJECT (subject)
