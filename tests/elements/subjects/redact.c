#include "subjects.h"

static const Subject subject = {
  .name = "cudaredact",
  .description = "cudaredact @ name=it areas=\"1,1,20,15;5,20,40,3,50,40\"",
  .settings = { LEFT "method=pixelate size=0", RIGHT "method=blur size=5" },
  .variants = { "cudaredact @",
      "cudaredact @ method=blur areas=\"0,0,40,30;5,20,40,3,50,40\" roi=3,5,61,27" },
};

ADD_SUBJECT (subject)
