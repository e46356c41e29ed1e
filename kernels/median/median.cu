#include "median/methods.cuh"

bool
cuv_median_cuda (CuvRunner *runner, CuvMedianState *state, const CuvMedian *params,
    const CuvImage *src, const CuvImage *dst)
{
  const CuvWindow window = cuv_median_window (params);
  const bool extreme = window.rank == 0 || window.rank == window.samples - 1;
  const bool small = params->shape == CUV_SHAPE_SQUARE && window.rank == window.samples / 2 &&
      window.radius <= SMALL_MEDIAN_RADIUS;
  const Frame frame = { *src, *dst, params->chroma };
  auto run = [&] (const char *name, auto method, auto... more) {
    cuv_note_method (runner, "rank filter", name);
    return method (runner, window, frame, more...);
  };

  if (extreme && params->shape == CUV_SHAPE_SQUARE && window.radius >= LARGE_SQUARE_RADIUS)
    return run ("running minimum or maximum", median_extreme_square);
  if (extreme)
    return run ("minimum or maximum", median_extreme);
  if (small)
    return run ("median network", median_small);
  if (window.samples <= FEW_SAMPLES)
    return run ("sorting network", median_few);
  if (src->plane[0].bytes == 1)
    return run ("sliding histogram", median_sliding);
  return run ("bit by bit", median_bitwise, &state->neighbours);
}
