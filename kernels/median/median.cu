#include "median/methods.cuh"

bool
cuv_median_cuda (
    CuvRunner *runner, const CuvMedian *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvWindow window = cuv_median_window (params);
  const bool extreme = window.rank == 0 || window.rank == window.samples - 1;
  const bool small = params->shape == CUV_SHAPE_SQUARE && window.rank == window.samples / 2 &&
      window.radius <= SMALL_MEDIAN_RADIUS;
  const auto general = window.samples <= FEW_SAMPLES ? median_few
      : src->plane[0].bytes == 1                     ? median_sliding
                                                     : median_bitwise;
  const auto method = extreme ? median_extreme : small ? median_small : general;

  return method (runner, window, { *src, *dst, params->chroma });
}
