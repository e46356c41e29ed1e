#include "subjects.h"

static const Subject subject = {
  .name = "cudatensor",
  .description = "cudatensor @ name=it width=20 height=20",
  .settings = { LEFT "width=24 method=linear type=float32",
      RIGHT "width=16 method=bicubic type=float16" },
  .variants = { "cudatensor @ width=24 height=20" },
};

ADD_SUBJECT (subject)
