#include "subjects.h"

static const Subject subject = {
  .name = "cudamatch",
  .description = "cudamatch @ name=it overlay=true template-file=$TEMPLATE",
  .settings = { LEFT "max-matches=1 metric=sqdiff score-map=false",
      RIGHT "max-matches=3 metric=ccorr score-map=true" },
  .file_property = "template-file",
  .variants = { "cudamatch @ overlay=true" },
};

ADD_SUBJECT (subject)
