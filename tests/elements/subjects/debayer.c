#include "subjects.h"

static const Subject subject = {
  .name = "cudadebayer",
  .description = "cudanv12convert @ ! capsfilter caps=video/x-raw,format=GRAY8 "
                 "! cudadebayer @ name=it pattern=rggb",
  .settings = { LEFT "method=bilinear pattern=bggr black-level=10 gains=1.5,1,2 gamma=2",
      RIGHT "method=directional pattern=grbg black-level=30 gains=0.8 gamma=0.7" },
  .no_variants_because = "it takes no NV12; the oracle tests have its layouts and bad buffers",
};

ADD_SUBJECT (subject)
