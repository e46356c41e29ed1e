#include "subjects.h"

static const Subject subject = {
  .name = "cudahisteq",
  .description = "cudahisteq @ name=it mode=clahe tiles-x=2 tiles-y=2",
  .settings = { LEFT "mode=global", RIGHT "mode=clahe" },
  .with_history = "cudahisteq @ name=it mode=clahe smoothing=0.9",
  .history_outlasts_roi = TRUE,
  .variants = { "cudahisteq @", "cudahisteq @ mode=clahe roi=3,5,41,27",
      "cudahisteq @ chroma=scale roi=3,5,41,27" },
};

ADD_SUBJECT (subject)
