#include "compare/combine.h"

static void
combine_channel (CuvCombine mode, CuvPlane a, CuvPlane b, CuvPlane dst, int channel)
{
  const int offset = channel * a.bytes;

  for (int y = 0; y < a.height; y++) {
    for (int x = 0; x < a.width; x++) {
      const int first = cuv_load (&a, cuv_row (&a, y) + offset, x),
                second = cuv_load (&b, cuv_row (&b, y) + offset, x);

      cuv_store (&dst, cuv_row (&dst, y) + offset, x,
          channel == 3 ? first : cuv_combine_samples (mode, first, second));
    }
  }
}

bool
cuv_combine_c (
    CuvRunner *runner, CuvCombine mode, const CuvImage *a, const CuvImage *b, const CuvImage *dst)
{
  for (int i = 0; i < a->n_planes; i++)
    for (int channel = 0; channel < a->plane[i].channels; channel++)
      combine_channel (mode, a->plane[i], b->plane[i], dst->plane[i], channel);
  return true;
}
