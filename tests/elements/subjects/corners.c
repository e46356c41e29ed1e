#include "subjects.h"

static const Subject subject = {
  .name = "cudacorners",
  .description = "cudacorners @ name=it overlay=true max-corners=20",
  .settings = { LEFT "max-corners=2 method=harris", RIGHT "max-corners=5 method=min-eigen" },
  .variants = { "cudacorners @ max-corners=20 overlay=true" },
};

ADD_SUBJECT (subject)
