#include "subjects.h"

static const Subject subject = {
  .name = "cudamotion",
  /* No change reaches this threshold, so the history does not show. */
  .description = "cudamotion @ name=it threshold=65535 output=mask roi=0,0,20,20",
  .settings = { LEFT "ignore=1,1,9,9 min-area=0", RIGHT "ignore=5,5,20,5,9,20 min-area=9" },
  .with_history = "cudamotion @ name=it output=background",
  .variants = { "cudamotion @", "cudamotion @ output=mask",
      "cudamotion @ output=background ignore=\"9,9,9,9;5,20,40,3,50,40\" roi=3,5,61,27" },
};

ADD_SUBJECT (subject)
