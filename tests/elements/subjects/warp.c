#include "subjects.h"

static const Subject subject = {
  .name = "cudawarp",
  .description = "cudawarp @ name=it matrix=0.9,0.2,1,-0.2,0.9,3",
  .settings = { "matrix=1,0.1,-2,0,1,0.5 method=nearest border=replicate",
      "matrix=0.8,0,3,0.1,1.1,0,0.002,0,1 method=bicubic border=reflect101" },
  .variants = { "cudawarp @ width=37 height=22 points=3,2,50,5,55,40,-4,35 fill=200,30,90",
      "cudawarp @ camera-matrix=40,0,30,0,41,20,0,0,1 distortion=0.2,0.01,0.003,0 method=bicubic" },
};

ADD_SUBJECT (subject)
