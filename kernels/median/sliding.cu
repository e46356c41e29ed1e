// Any window and rank of 8-bit samples, by Huang's sliding histogram. A thread moves down a column
// with a histogram of its own in shared memory, so a sample costs two updates for each column of
// the window.
#include "median/methods.cuh"

constexpr int THREADS = 32;

// Counters are packed into words, and each thread's words lie in a bank of their own.
template <typename Counter>
struct Histogram {
  static constexpr int BITS = 8 * sizeof (Counter), PER_WORD = 32 / BITS, WORDS = 256 / PER_WORD;
  uint32_t *words;
  int level = 128; // The first of a word, near the last result.
  int below = 0; // Samples less than level.

  __device__ uint32_t &word (unsigned value) const
  {
    return words[value / PER_WORD * THREADS];
  }

  // An atomic needs no wait for the old value.
  __device__ void count (unsigned value, int change)
  {
    atomicAdd (&word (value), (uint32_t) change << value % PER_WORD * BITS);
    below += (int) value < level ? change : 0;
  }

  static __device__ int sum (uint32_t counters)
  {
    return PER_WORD == 4 ? __dp4a (counters, 0x01010101u, 0u) : __dp2a_lo (counters, 0x0101u, 0u);
  }

  __device__ int find (int rank)
  {
    uint32_t counters;

    while (below > rank)
      below -= sum (word (level -= PER_WORD));
    for (; below + sum (counters = word (level)) <= rank; level += PER_WORD)
      below += sum (counters);

    int value = level, passed = below;
#pragma unroll
    for (int i = 0; i < PER_WORD - 1; i++) {
      passed += (Counter) (counters >> i * BITS);
      value += passed <= rank;
    }
    return value;
  }
};

template <typename Counter>
static __global__ void
__launch_bounds__ (THREADS) sliding_kernel (
    const __grid_constant__ Frame frame, const __grid_constant__ CuvWindow window, int rows)
{
  __shared__ uint32_t counters[Histogram<Counter>::WORDS][THREADS];

  const CuvPlane &src = frame.src.plane[blockIdx.z], &dst = frame.dst.plane[blockIdx.z];
  const int colors = cuv_color_channels (&src), step = src.channels, last_row = src.height - 1;
  const int sample = blockIdx.x * THREADS + threadIdx.x, x = sample / colors;
  const int channel = sample % colors, top = blockIdx.y * rows;
  if (x >= src.width || top > last_row)
    return;

  Histogram<Counter> histogram = { &counters[0][threadIdx.x] };
  auto load = [&, data = src.data + channel, pitch = (int) src.pitch] (int dx, int y) {
    return __ldg (data + min (max (x + dx, 0), src.width - 1) * step + (int64_t) y * pitch);
  };

  for (auto &word : counters)
    word[threadIdx.x] = 0;
  for (int dx = -window.radius; dx <= window.radius; dx++) {
    const int reach = window.reach[abs (dx)];
#pragma unroll 8
    for (int y = top - reach; y <= top + reach; y++)
      histogram.count (load (dx, min (max (y, 0), last_row)), +1);
  }

  for (int y = top;; y++) {
    cuv_row (&dst, y)[x * step + channel] = histogram.find (window.rank);
    if (y == min (top + rows - 1, last_row))
      return;

    auto exchange = [&] (int dx, int reach) {
      const int leaving = load (dx, max (y - reach, 0));
      const int entering = load (dx, min (y + 1 + reach, last_row));
      histogram.count (leaving, -1);
      histogram.count (entering, +1);
    };
    exchange (0, window.radius);
#pragma unroll 4
    for (int dx = 1; dx <= window.radius; dx++) {
      exchange (-dx, window.reach[dx]);
      exchange (dx, window.reach[dx]);
    }
  }
}

bool
median_sliding (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  const auto kernel =
      window.samples <= UINT8_MAX ? sliding_kernel<uint8_t> : sliding_kernel<uint16_t>;
  // Longer columns spend less on their first window, and shorter ones fill the GPU.
  const int rows = max (40, 2 * window.radius);
  dim3 grid (1, cuv_div_up (frame.src.plane[0].height, rows),
      cuv_filtered_planes (frame.chroma, &frame.src));

  for (const CuvPlane *plane = frame.src.plane; plane < frame.src.plane + grid.z; plane++)
    grid.x = max ((int) grid.x, cuv_div_up (plane->width * cuv_color_channels (plane), THREADS));
  if (!cuv_pass_cuda (runner, frame.chroma, &frame.src, &frame.dst))
    return false;
  kernel<<<grid, THREADS, 0, runner->stream>>> (frame, window, rows);
  return CUV_LAUNCHED (runner);
}
