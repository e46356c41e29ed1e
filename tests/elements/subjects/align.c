#include "subjects.h"

static const Subject subject = {
  .name = "cudaalign",
  /* These regions are too small to have a pose, so the history does not show. */
  .description = "cudaalign @ name=it zoom=1.2 roi=0,0,20,20",
  .settings = { LEFT "zoom=1.5 method=nearest", RIGHT "zoom=2 method=bicubic" },
  .with_history = "cudaalign @ name=it mode=stabilize max-shift=0.1 max-angle=2",
  .variants = { "cudaalign @ min-score=0 match-brightness=true",
      "cudaalign @ mode=stabilize min-score=0 zoom=1.1 model=translation" },
};

ADD_SUBJECT (subject)
