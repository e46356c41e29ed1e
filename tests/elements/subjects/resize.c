#include "subjects.h"

static const Subject subject = {
  .name = "cudaresize",
  .description = "cudaresize @ name=it video-direction=90r",
  .settings = { LEFT "method=linear video-direction=90l",
      RIGHT "method=lanczos video-direction=ul-lr" },
  .variants = { "cudaresize @ width=37 height=22",
      "cudaresize @ width=30 height=30 method=linear fit=letterbox video-direction=90r" },
};

ADD_SUBJECT (subject)
