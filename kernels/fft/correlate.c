#include "fft/fft.h"

bool
cuv_correlate_c (CuvRunner *runner, CuvComplex *spectra, int batch, const CuvComplex *other,
    int length, float scale)
{
  for (int i = 0; i < batch; i++)
    for (int at = 0; at < length; at++, spectra++)
      *spectra = cuv_correlate_point (*spectra, other[at], scale);
  return true;
}
