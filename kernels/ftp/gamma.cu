#include "ftp/gamma.h"
#include "ftp/steps.cuh"

bool
cuv_linearize_cuda (CuvRunner *runner, const CuvFringePicture *picture)
{
  return launch_step<cuv_linearize_pixel> (runner, *picture, picture->width, picture->height);
}
