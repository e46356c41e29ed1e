#include "subjects.h"

/* cudamatch gives it regions. */
static const Subject subject = {
  .name = "cudadraw",
  .description = "cudamatch @ post-messages=false template-file=$TEMPLATE ! cudadraw @ name=it",
  .settings = { LEFT "line-width=1 labels=true color=255,0,0",
      RIGHT "line-width=3 labels=false color=40" },
  .variants = { "cudadraw @" },
};

ADD_SUBJECT (subject)
