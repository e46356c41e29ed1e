// Any window and rank, by Huang's sliding histogram. A thread moves down a column with a histogram
// of its own in shared memory, so a sample costs two updates for each column of the window.
//
// Deeper samples take two histograms: of the high bytes, and of the low bytes of those samples that
// share the result's high byte. The second is counted afresh when that byte changes.
#include "median/methods.cuh"

constexpr int THREADS = 32;

// Counters are packed into words, and each thread's words lie in a bank of their own.
template <typename Counter>
struct Histogram {
  static constexpr int BITS = 8 * sizeof (Counter), PER_WORD = 32 / BITS;
  uint32_t *words;
  int level; // The first of a word, near the last result.
  int below; // Samples less than level.

  __device__ void clear (int levels)
  {
    for (int i = 0; i < cuv_div_up (levels, PER_WORD); i++)
      words[i * THREADS] = 0;
    below = 0;
  }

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

  // Returns the value of that rank, and leaves its rank among the samples that equal it.
  __device__ int find (int &rank)
  {
    uint32_t counters;

    while (below > rank)
      below -= sum (word (level -= PER_WORD));
    for (; below + sum (counters = word (level)) <= rank; level += PER_WORD)
      below += sum (counters);

    int value = level;
    rank -= below;
#pragma unroll
    for (int i = 1; i < PER_WORD; i++) {
      if ((Counter) counters <= rank) {
        rank -= (Counter) counters;
        counters >>= BITS;
        value++;
      }
    }
    return value;
  }
};

// The samples of one channel around one column of a plane. Columns count bytes.
template <typename Sample>
struct Neighbourhood {
  const CuvWindow &window;
  const uint8_t *data;
  int pitch, last_row, centre, step, last_column, shift, full;

  __device__ int load (int column, int row) const
  {
    const int bits = __ldg ((const Sample *) (data + column + (int64_t) row * pitch));
    return sizeof (Sample) == 1 ? bits : min (bits >> shift, full);
  }

  __device__ int column (int dx) const
  {
    return min (max (centre + dx * step, 0), last_column);
  }

  // Calls visit (value, +1) for the window at row y.
  template <typename Visit>
  __device__ __forceinline__ void fill (int y, Visit visit) const
  {
    for (int dx = -window.radius; dx <= window.radius; dx++) {
      const int at = column (dx), reach = window.reach[abs (dx)];
#pragma unroll 4
      for (int row = y - reach; row <= y + reach; row++)
        visit (load (at, min (max (row, 0), last_row)), +1);
    }
  }

  // Calls visit (value, change) for what differs between the windows at rows y - 1 and y.
  template <typename Visit>
  __device__ __forceinline__ void advance (int y, Visit visit) const
  {
    auto exchange = [&] (int dx, int reach) {
      const int leaving = load (column (dx), max (y - 1 - reach, 0));
      const int entering = load (column (dx), min (y + reach, last_row));
      visit (leaving, -1);
      visit (entering, +1);
    };

    exchange (0, window.radius);
#pragma unroll 4
    for (int dx = 1; dx <= window.radius; dx++) {
      exchange (-dx, window.reach[dx]);
      exchange (dx, window.reach[dx]);
    }
  }
};

static __host__ __device__ int
high_levels (const CuvPlane &plane)
{
  return plane.bytes == 1 ? 0 : 1 << (plane.depth - 8);
}

template <typename Sample, typename Counter>
static __global__ void
__launch_bounds__ (THREADS) sliding_kernel (
    const __grid_constant__ Frame frame, const __grid_constant__ CuvWindow window, int rows)
{
  constexpr bool DEEP = sizeof (Sample) == 2;
  extern __shared__ uint32_t counters[];

  const CuvPlane &src = frame.src.plane[blockIdx.z], &dst = frame.dst.plane[blockIdx.z];
  const int colors = cuv_color_channels (&src), step = cuv_pixel_bytes (&src);
  const int sample = blockIdx.x * THREADS + threadIdx.x, x = sample / colors;
  const int first_byte = sample % colors * sizeof (Sample), top = blockIdx.y * rows;
  if (x >= src.width || top >= src.height)
    return;

  const Neighbourhood<Sample> around = { window, src.data + first_byte, (int) src.pitch,
    src.height - 1, x * step, step, (src.width - 1) * step, src.shift, cuv_full_scale (&src) };
  Histogram<Counter> low = { counters + threadIdx.x, 128, 0 }, high = { &low.word (256), 0, 0 };
  int high_byte = -1;
  auto count_low = [&] (int value, int change) {
    if (!DEEP || value >> 8 == high_byte)
      low.count (value & 0xff, change);
  };
  auto count = [&] (int value, int change) {
    if (DEEP)
      high.count (value >> 8, change);
    count_low (value, change);
  };

  low.clear (256 + high_levels (src));
  around.fill (top, count);
  for (int y = top; y < min (top + rows, src.height); y++) {
    if (y > top)
      around.advance (y, count);

    int rank = window.rank;
    const int found = DEEP ? high.find (rank) : 0;
    if (DEEP && found != high_byte) {
      high_byte = found;
      low.clear (256);
      around.fill (y, count_low);
    }
    *(Sample *) (cuv_row (&dst, y) + x * step + first_byte) = (found << 8 | low.find (rank))
        << dst.shift;
  }
}

template <typename Counter>
static bool
launch (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  const CuvPlane &first = frame.src.plane[0];
  const auto kernel =
      first.bytes == 1 ? sliding_kernel<uint8_t, Counter> : sliding_kernel<uint16_t, Counter>;
  // Longer columns spend less on their first window, and shorter ones fill the GPU.
  const int rows = max (40, 2 * window.radius);
  const int words = cuv_div_up (256 + high_levels (first), Histogram<Counter>::PER_WORD);
  dim3 grid (1, cuv_div_up (first.height, rows), cuv_filtered_planes (frame.chroma, &frame.src));

  for (const CuvPlane *plane = frame.src.plane; plane < frame.src.plane + grid.z; plane++)
    grid.x = max ((int) grid.x, cuv_div_up (plane->width * cuv_color_channels (plane), THREADS));
  kernel<<<grid, THREADS, words * THREADS * sizeof (uint32_t), runner->stream>>> (
      frame, window, rows);
  return CUV_LAUNCHED (runner);
}

bool
median_sliding (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  return cuv_pass_cuda (runner, frame.chroma, &frame.src, &frame.dst) &&
      (window.samples <= UINT8_MAX ? launch<uint8_t> : launch<uint16_t>) (runner, window, frame);
}
