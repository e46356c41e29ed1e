#include "subjects.h"

static const Subject subject = {
  .name = "cudablobs",
  .description = "cudablobs @ name=it output=mask",
  .settings = { LEFT "polarity=bright max-blobs=2 label=one",
      RIGHT "polarity=dark max-blobs=9 label=two" },
  .variants = { "cudablobs @", "cudablobs @ output=mask connectivity=4 min-area=3 roi=3,5,61,27" },
};

ADD_SUBJECT (subject)
