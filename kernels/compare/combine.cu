#include "compare/combine.h"
#include "core/bytes.cuh"

// A thread takes 16 bytes, and blockIdx.z is the plane.
template <typename Sample>
static __global__ void
combine_kernel (CuvCombine mode, const __grid_constant__ CuvImage first,
    const __grid_constant__ CuvImage second, const __grid_constant__ CuvImage result)
{
  constexpr int SIZE = sizeof (Sample), PER_WORD = 4 / SIZE;
  const CuvPlane &a = first.plane[blockIdx.z], &b = second.plane[blockIdx.z],
                 &dst = result.plane[blockIdx.z];
  const int start = 16 * (blockIdx.x * blockDim.x + threadIdx.x),
            y = blockIdx.y * blockDim.y + threadIdx.y, count = cuv_row_bytes (&a) - start;
  if (count <= 0 || y >= a.height)
    return;

  const Bytes<16> run_a = load_bytes<16> (cuv_row (&a, y) + start, count),
                  run_b = load_bytes<16> (cuv_row (&b, y) + start, count);
  const auto sample = [&] (const Bytes<16> &run, int i) {
    const int bits = (Sample) (run.word[i / PER_WORD] >> i % PER_WORD * SIZE * 8);
    return SIZE == 1 ? bits : min (bits >> a.shift, cuv_full_scale (&a));
  };
  const bool spaced = dst.channels != a.channels;
  Bytes<16> out = {};

#pragma unroll
  for (int i = 0; i < 16 / SIZE; i++) {
    const int value = i % 4 == 3 && a.channels == 4
        ? sample (run_a, i)
        : cuv_combine_samples (mode, sample (run_a, i), sample (run_b, i));

    out.word[i / PER_WORD] |= (uint32_t) value << (a.shift + i % PER_WORD * SIZE * 8);
    if (spaced && i * SIZE < count)
      ((Sample *) cuv_row (&dst, y))[(start / SIZE + i) * dst.channels] = value << a.shift;
  }
  if (!spaced)
    store_bytes (cuv_row (&dst, y) + start, out, count);
}

bool
cuv_combine_cuda (
    CuvRunner *runner, CuvCombine mode, const CuvImage *a, const CuvImage *b, const CuvImage *dst)
{
  const int widest = max (cuv_row_bytes (a->plane), cuv_row_bytes (&a->plane[a->n_planes - 1]));
  const dim3 block (32, 8),
      grid (
          cuv_div_up (widest, 16 * block.x), cuv_div_up (a->plane[0].height, block.y), a->n_planes);
  const auto kernel = a->plane[0].bytes == 1 ? combine_kernel<uint8_t> : combine_kernel<uint16_t>;

  kernel<<<grid, block, 0, runner->stream>>> (mode, *a, *b, *dst);
  return CUV_LAUNCHED (runner);
}
