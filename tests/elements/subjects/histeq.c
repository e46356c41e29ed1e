#include "subjects.h"

static const Subject subject = {
  .name = "cudahisteq",
  .description = "cudahisteq @ name=it mode=clahe tiles-x=2 tiles-y=2",
  .settings = { LEFT "mode=global", RIGHT "mode=clahe" },
  .variants = { "cudahisteq @", "cudahisteq @ mode=clahe roi=3,5,41,27" },
};

ADD_SUBJECT (subject)
