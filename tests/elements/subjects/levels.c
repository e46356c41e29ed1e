#include "subjects.h"

static const Subject subject = {
  .name = "cudalevels",
  .description = "cudalevels @ name=it gamma=1.5",
  .settings = { LEFT "gains=1.5 low=20 high=200 gamma=2",
      RIGHT "gains=0.8 low=5 high=150 gamma=0.7" },
  .file_property = "flat-file",
  .variants = { "cudalevels @ gamma=2.2", "cudalevels @ gains=1.3 low=30 roi=3,5,41,27",
      "cudalevels @ colormap=turbo roi=3,5,61,27" },
};

ADD_SUBJECT (subject)
