// The marks travel as kernel arguments, so nothing has to be uploaded or waited for. Marks that
// overlap store the same values, so their order does not matter.
#include <algorithm>

#include "draw/draw.h"

constexpr int THREADS = 128, PIXELS_PER_THREAD = 16;
constexpr int BATCH = 320; // With the other arguments, just under the limit of 4 KB.

struct Marks {
  CuvMark mark[BATCH];
};

// blockIdx.x is the mark.
static __global__ void
__launch_bounds__ (THREADS) draw_kernel (const __grid_constant__ CuvPen pen,
    const __grid_constant__ Marks marks, const __grid_constant__ CuvImage image)
{
  const CuvMark mark = marks.mark[blockIdx.x];

  for (int i = blockIdx.y * THREADS + threadIdx.x; i < mark.width * mark.height;
       i += gridDim.y * THREADS)
    cuv_draw_pixel (&pen, &mark, i, &image);
}

bool
cuv_draw_cuda (
    CuvRunner *runner, const CuvPen *pen, const CuvMark *marks, int n_marks, const CuvImage *image)
{
  for (int first = 0; first < n_marks; first += BATCH) {
    const int count = std::min (n_marks - first, BATCH);
    Marks batch = {};
    int largest = 1;

    for (int i = 0; i < count; i++) {
      batch.mark[i] = marks[first + i];
      largest = std::max (largest, batch.mark[i].width * batch.mark[i].height);
    }
    const dim3 blocks (count, std::min (cuv_div_up (largest, THREADS * PIXELS_PER_THREAD), 256));
    draw_kernel<<<blocks, THREADS, 0, runner->stream>>> (*pen, batch, *image);
    if (!CUV_LAUNCHED (runner))
      return false;
  }
  return true;
}
