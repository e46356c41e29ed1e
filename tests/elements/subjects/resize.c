#include "subjects.h"

static const Subject subject = {
  .name = "cudaresize",
  .description = "cudaresize @ name=it width=40 height=26",
  .settings = { LEFT "method=linear video-direction=180",
      RIGHT "method=lanczos video-direction=horiz" },
  .variants = { "cudaresize @ width=37 height=22",
      "cudaresize @ width=30 height=30 method=linear fit=letterbox video-direction=90r" },
};

ADD_SUBJECT (subject)
