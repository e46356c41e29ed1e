// Pillow's filters at 8 bits. A block copies what its tile needs to shared memory, and runs both
// passes there.
//
// A word there is four neighbouring samples along the filter, so a dot product takes several taps
// at once: a weight is split into 16 high bits and 8 low ones. A uint4 is such words of four
// neighbouring lines. Filtering it gives a word across those lines, which is what the next step
// needs.
#include "resize/job.cuh"

constexpr int THREADS = 256, MAX_SHARED = 48 << 10;

struct Tiling {
  int width_log2, height;
  int words, groups; // Room for the source: across, and in groups of four rows.
  bool interleaved_source, interleaved_target;
};

static __device__ __forceinline__ int
dot_high (uint32_t weights_01, uint32_t weights_23, uint32_t samples, int sum)
{
  asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights_01), "r"(samples));
  asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights_23), "r"(samples));
  return sum;
}

// One output on four lines. The taps start `offset` samples into `lines`. Its last word may reach
// beyond what was written, where the weights are zero.
template <int C>
static __device__ __forceinline__ void
filter_lines (const uint4 *lines, int word_step, int channel_step, int offset,
    const CuvWeights &table, int output, int taps, uint32_t (&result)[C])
{
  const int4 *weights = (const int4 *) cuv_weight (&table, output, 0);
  const int shift = 8 * (offset % 4u);
  int high[C][4] = {};
  uint32_t low[C][4];
  uint4 before[C];

  lines += offset / 4u * word_step;
#pragma unroll
  for (int c = 0; c < C; c++) {
    before[c] = lines[c * channel_step];
    low[c][0] = low[c][1] = low[c][2] = low[c][3] = 1 << 21;
  }

#pragma unroll 1
  do {
    const int4 w = __ldg (weights);
    const uint32_t high_01 = __byte_perm (w.x, w.y, 0x6521),
                   high_23 = __byte_perm (w.z, w.w, 0x6521),
                   low_0123 = pack_low_bytes (w.x, w.y, w.z, w.w);

    lines += word_step;
    weights += table.outputs;
#pragma unroll
    for (int c = 0; c < C; c++) {
      const uint4 a = before[c], b = lines[c * channel_step];
      const uint32_t samples[4] = { __funnelshift_r (a.x, b.x, shift),
        __funnelshift_r (a.y, b.y, shift), __funnelshift_r (a.z, b.z, shift),
        __funnelshift_r (a.w, b.w, shift) };

      before[c] = b;
#pragma unroll
      for (int i = 0; i < 4; i++) {
        high[c][i] = dot_high (high_01, high_23, samples[i], high[c][i]);
        low[c][i] = __dp4a (low_0123, samples[i], low[c][i]);
      }
    }
  } while ((taps -= 4) > 0);

#pragma unroll
  for (int c = 0; c < C; c++) {
    auto value = [&] (int i) { return (int) (low[c][i] + ((uint32_t) high[c][i] << 8)) >> 22; };
    result[c] = pack_saturated (value (0), value (1), value (2), value (3));
  }
}

// A word of the bytes at four places in `words`, which must be known at compile time.
template <int C, typename Place>
static __device__ __forceinline__ uint32_t
pick_bytes (const uint32_t (&words)[C], Place place)
{
  auto pair = [&] (int a, int b) {
    return __byte_perm (words[a / 4], words[b / 4], a % 4 | (4 + b % 4) << 4);
  };
  return C == 1 ? words[0]
                : __byte_perm (pair (place (0), place (1)), pair (place (2), place (3)), 0x5410);
}

// 4x4 pixels from a column that is a multiple of 4. Beyond the source they are its last ones.
template <typename Reader, int C>
static __device__ __forceinline__ void
read_square (const CuvSource &source, bool interleaved, int x, int y, uint32_t (&rows)[4][C])
{
  const int last_x = source.size[0] - 1, last_y = source.size[1] - 1;

  if (interleaved && x + 3 <= last_x) {
    const auto &component = source.component[0];
    uint32_t stored[4][C];
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const uint8_t *row =
          component.data + x * C + (ptrdiff_t) min (y + j, last_y) * (int) component.step[1];
#pragma unroll
      for (int c = 0; c < C; c++)
        stored[j][c] = __ldg ((const uint32_t *) row + c);
    }
#pragma unroll
    for (int j = 0; j < 4; j++)
#pragma unroll
      for (int c = 0; c < C; c++)
        rows[j][c] = pick_bytes (stored[j], [&] (int pixel) { return pixel * C + c; });
    return;
  }

#pragma unroll
  for (int j = 0; j < 4; j++) {
    const int row = min (y + j, last_y);
    Reader::read_four (source,
        { min (x, last_x), min (x + 1, last_x), min (x + 2, last_x), min (x + 3, last_x) },
        { row, row, row, row }, rows[j]);
  }
}

// Four pixels of a row, as one word for each channel.
template <int C>
static __device__ __forceinline__ void
write_four (const CuvTarget &target, bool interleaved, int x, int y, const uint32_t (&words)[C])
{
  uint8_t *pixel = cuv_target_pixel (&target, blockIdx.z, x, y);
  const int count = target.size[0] - x;

  if (interleaved && count >= 4) {
#pragma unroll
    for (int i = 0; i < C; i++)
      ((uint32_t *) pixel)[i] = pick_bytes (
          words, [&] (int byte) { return (4 * i + byte) % C * 4 + (4 * i + byte) / C; });
    return;
  }

#pragma unroll 1
  for (int i = 0; i < min (count, 4); i++, pixel += target.step[0])
#pragma unroll
    for (int c = 0; c < C; c++)
      cuv_target_store (&target, 8, pixel, c, words[c] >> 8 * i & 255);
}

// The part of a tile's side that shows the picture, and the source samples that it needs.
struct Span {
  CuvAxis axis;
  CuvWeights table;
  int taps, begin, end;
  int start = 0, length = 0;

  __device__ __forceinline__ Span (const Job &job, int vertical, int from, int size, int alignment)
      : axis (job.axis (vertical)), table (job.tables.of (blockIdx.z, vertical)),
        taps (job.tables.taps_of (blockIdx.z, vertical)), begin (max (from, axis.begin)),
        end (min (from + size, axis.end))
  {
    if (begin < end) {
      start = first (begin) & -alignment;
      length = first (end - 1) + taps - start;
    }
  }

  __device__ __forceinline__ int first (int i) const
  {
    return axis.origin + __ldg (&table.first[i - axis.begin]);
  }

  __device__ __forceinline__ bool has (int i) const
  {
    return i >= begin && i < end;
  }
};

template <typename Reader>
static __global__ void
__launch_bounds__ (THREADS, 1024 / THREADS)
    pillow_kernel (const __grid_constant__ Job job, const __grid_constant__ Tiling tiling)
{
  constexpr int C = Reader::CHANNELS;
  extern __shared__ uint4 source[]; // [C][groups][words]
  const int width = 1 << tiling.width_log2, source_size = tiling.groups * tiling.words;
  uint4 *middle = source + C * source_size; // [C][groups][width / 4]
  const int middle_size = tiling.groups * width / 4;

  const CuvTarget &target = job.params.target;
  const int left = blockIdx.x * width, top = blockIdx.y * tiling.height;
  const Span across (job, 0, left, width, 4), down (job, 1, top, tiling.height, 1);
  const unsigned words = (across.length + 3u) / 4, groups = words ? (down.length + 3u) / 4 : 0;

  for (unsigned i = threadIdx.x; i < groups * words; i += THREADS) {
    const int group = i / words, word = i % words;
    uint32_t rows[4][C];

    read_square<Reader> (job.params.source, tiling.interleaved_source, across.start + 4 * word,
        down.start + 4 * group, rows);
#pragma unroll
    for (int c = 0; c < C; c++)
      source[c * source_size + group * tiling.words + word] = { rows[0][c], rows[1][c], rows[2][c],
        rows[3][c] };
  }

  const int column = threadIdx.x & (width - 1);
  const int offset = across.has (left + column) ? across.first (left + column) - across.start : -1;
  __syncthreads ();

  for (unsigned group = threadIdx.x >> tiling.width_log2; offset >= 0 && group < groups;
       group += THREADS >> tiling.width_log2) {
    uint32_t result[C];

    filter_lines (source + group * tiling.words, 1, source_size, offset, across.table,
        left + column - across.axis.begin, across.taps, result);
#pragma unroll
    for (int c = 0; c < C; c++)
      ((uint32_t *) (middle + c * middle_size))[group * width + column] = result[c];
  }
  __syncthreads ();

  const int x = left + 4 * column % width, bottom = min (top + tiling.height, target.size[1]);
  uint32_t shown = 0;
#pragma unroll
  for (int i = 0; i < 4; i++)
    shown |= across.has (x + i) ? 255u << 8 * i : 0;

  for (int y = top + (4 * threadIdx.x >> tiling.width_log2); y < bottom && x < target.size[0];
       y += 4 * THREADS >> tiling.width_log2) {
    const uint32_t mask = down.has (y) ? shown : 0;
    uint32_t result[C] = {};

    if (mask)
      filter_lines (middle + (x - left) / 4, width / 4, middle_size, down.first (y) - down.start,
          down.table, y - down.axis.begin, down.taps, result);
#pragma unroll
    for (int c = 0; c < C; c++)
      result[c] = (result[c] & mask) | (target.fill[c] * 0x01010101u & ~mask);
    write_four (target, tiling.interleaved_target, x, y, result);
  }
}

// The words that a tile's side reads, with the one after its last tap.
static int
count_words (const Tables &tables, int vertical, int side, int misalignment)
{
  const int last_first = (int) fmin (ceil ((side - 1) * tables.ratio[vertical]) + 1, CUV_MAX_SIDE);

  return (misalignment + last_first + tables.taps[vertical]) / 4 + 1;
}

static bool
is_word_aligned (const void *data, ptrdiff_t steps)
{
  return ((uintptr_t) data | steps) % 4 == 0;
}

// Takes the largest tile that fits, and that leaves work for every multiprocessor.
bool
launch_pillow (CuvRunner *runner, const Job &job)
{
  const CuvSource &source = job.params.source;
  const CuvTarget &target = job.params.target;
  Tiling tiling = { 6, 32, 0, 0,
    is_interleaved (source) &&
        is_word_aligned (source.component[0].data, source.component[0].step[1]),
    is_interleaved (target, source.channels) &&
        is_word_aligned (target.data, target.step[1] | target.entry_step) };

  for (;;) {
    const int width = 1 << tiling.width_log2;
    const dim3 grid (cuv_div_up (target.size[0], width), cuv_div_up (target.size[1], tiling.height),
        job.placements.count);

    tiling.words = count_words (job.tables, 0, width, 3);
    tiling.groups = count_words (job.tables, 1, tiling.height, 0);

    const size_t shared =
        sizeof (uint4) * source.channels * tiling.groups * (tiling.words + width / 4);
    const bool busy = (size_t) grid.x * grid.y * grid.z >= 2u * runner->processors;
    if (shared <= MAX_SHARED && (busy || width * tiling.height <= 128)) {
      with_reader<false> (source, [&] (auto reader) {
        pillow_kernel<decltype (reader)><<<grid, THREADS, shared, runner->stream>>> (job, tiling);
      });
      return true;
    }

    if (tiling.height > 1 && (width == 4 || tiling.groups > tiling.words / 2))
      tiling.height /= 2;
    else if (width > 4)
      tiling.width_log2--;
    else
      return false;
  }
}
