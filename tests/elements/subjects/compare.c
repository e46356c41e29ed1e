#include "subjects.h"

#define QUEUE "queue max-size-buffers=1"

static const Subject subject = {
  .name = "cudacompare",
  .description = "tee name=t ! " QUEUE " ! cudamedian @ ! it.reference t. ! " QUEUE
                 " ! cudacompare @ name=it output=difference",
  .settings = { LEFT "tolerance=0 measure=error", RIGHT "tolerance=9 measure=ssim" },
  .file_property = "reference-file",
  .no_variants_because = "it has two inputs",
};

ADD_SUBJECT (subject)
