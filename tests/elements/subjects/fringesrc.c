#include "subjects.h"

static const Subject subject = {
  .name = "fringesrc",
  .settings = { "period=5 angle=0", "period=9 angle=30" },
  .no_variants_because = "it has no input",
};

ADD_SUBJECT (subject)
