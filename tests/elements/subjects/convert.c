#include "subjects.h"

static const Subject subject = {
  .name = "cudanv12convert",
  .description = "cudanv12convert @ name=it ! capsfilter caps=video/x-raw,format=BGRx",
  .settings = { "range=full matrix=bt601", "range=limited matrix=bt709" },
  .variants = { "cudanv12convert @" },
};

ADD_SUBJECT (subject)
