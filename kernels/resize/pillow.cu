// Pillow's filters at 8 bits. A block copies what its tile needs to shared memory, and runs both
// passes there.
//
// A word there is four neighbouring samples along the filter, so a dot product takes several taps
// at once: a weight is split into 16 high bits and 8 low ones. A uint4 is such words of four
// neighbouring lines. Filtering it gives a word across those lines, which the next step needs.
#include "resize/access.cuh"
#include "resize/job.cuh"

constexpr int THREADS = 128, BLOCKS = 6;
constexpr size_t GOOD_SHARED = 28 << 10, MAX_SHARED = 48 << 10;

// The channels of a uint4 lie side by side. An odd stride avoids bank conflicts.
template <int C>
constexpr int STRIDE = C | 1;

struct Tiling {
  int width_log2, height;
  int words, groups; // Room for the source: across, and in groups of four rows.
  bool interleaved; // The source is, and its words are aligned.
  Writing writing;
};

// One output's taps. They are loaded long before they are needed, as far as that takes few
// registers.
struct Filter {
  int first;
  const int4 *weights;
  int4 head;

  __device__ __forceinline__ Filter (const Span &span, int i)
  {
    i = cuv_clamp (i, span.begin, span.end - 1);
    first = span.first (i);
    weights = span.weights (i);
    head = __ldg (weights);
  }
};

// The sums of one output on four lines.
template <int C>
struct Sums {
  int high[C][4] = {};
  uint32_t low[C][4];

  __device__ __forceinline__ Sums ()
  {
#pragma unroll
    for (int i = 0; i < 4 * C; i++)
      low[i / 4][i % 4] = 1 << 21;
  }

  // Four taps, which start `shift` bits into the first of two words.
  __device__ __forceinline__ void add (
      int4 weights, const uint4 (&a)[C], const uint4 (&b)[C], int shift)
  {
    const uint32_t high_01 = __byte_perm (weights.x, weights.y, 0x6521),
                   high_23 = __byte_perm (weights.z, weights.w, 0x6521),
                   low_0123 = pack_low_bytes (weights.x, weights.y, weights.z, weights.w);

#pragma unroll
    for (int c = 0; c < C; c++) {
      const uint32_t samples[4] = { __funnelshift_r (a[c].x, b[c].x, shift),
        __funnelshift_r (a[c].y, b[c].y, shift), __funnelshift_r (a[c].z, b[c].z, shift),
        __funnelshift_r (a[c].w, b[c].w, shift) };
#pragma unroll
      for (int i = 0; i < 4; i++) {
        asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(high[c][i]) : "r"(high_01), "r"(samples[i]));
        asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(high[c][i]) : "r"(high_23), "r"(samples[i]));
        low[c][i] = __dp4a (low_0123, samples[i], low[c][i]);
      }
    }
  }

  __device__ __forceinline__ uint32_t rounded (int c) const
  {
    auto value = [&] (int i) { return (int) (low[c][i] + ((uint32_t) high[c][i] << 8)) >> 22; };
    return pack_saturated (value (0), value (1), value (2), value (3));
  }
};

// One output, of lines that begin with sample `start`. Channels are interleaved there, and the next
// word is `step` further. The last word may reach beyond what was written, where the weights are
// zero.
template <int C>
static __device__ __forceinline__ void
filter_lines (const uint4 *lines, int step, int start, const Span &span, const Filter &filter,
    uint32_t (&result)[C])
{
  const int4 *weights = filter.weights;
  const unsigned offset = filter.first - start, shift = 8 * offset; // Only its low 5 bits count.
  uint4 a[C], b[C];
  Sums<C> sums;

  auto load = [&] (uint4 (&words)[C]) {
#pragma unroll
    for (int c = 0; c < C; c++)
      words[c] = lines[c];
    lines += step;
  };
  auto add = [&] (const uint4 (&before)[C], uint4 (&next)[C]) {
    load (next);
    sums.add (__ldg (weights += span.table.outputs), before, next, shift);
  };

  // The two arrays take turns, which saves copying one to the other.
  lines += offset / 4 * step;
  load (a);
  load (b);
  sums.add (filter.head, a, b, shift);
#pragma unroll 1
  for (int tap = 4; tap < span.taps; tap += 8) {
    add (b, a);
    if (tap + 4 >= span.taps)
      break;
    add (a, b);
  }
#pragma unroll
  for (int c = 0; c < C; c++)
    result[c] = sums.rounded (c);
}

// What a tile reads: squares of 4x4 pixels, from a column that is a multiple of 4.
struct Squares {
  int left, top, words, groups;

  __device__ __forceinline__ int count () const
  {
    return words * groups;
  }
};

// The quotient of two small numbers, in three instructions.
static __device__ __forceinline__ int
divide (int number, float inverse)
{
  return (int) (((float) number + 0.5f) * inverse);
}

template <int C>
static __device__ __forceinline__ void
put_square (uint4 *place, const uint32_t (&rows)[4][C])
{
#pragma unroll
  for (int c = 0; c < C; c++)
    place[c] = { rows[0][c], rows[1][c], rows[2][c], rows[3][c] };
}

// Samples beyond the source have no weight, so any others stand in for them.
template <int C>
static __device__ __forceinline__ void
stage_interleaved (const CuvSource &source, Squares squares, uint4 *staged, int pitch)
{
  constexpr int BATCH = C == 4 ? 2 : 3; // All its loads are under way together.
  const float inverse = __frcp_rn (squares.words);
  const int step = source.component[0].step[1];

  for (int first = threadIdx.x; first < squares.count (); first += BATCH * THREADS) {
    uint32_t stored[BATCH][4][C];
    int places[BATCH];

#pragma unroll
    for (int k = 0; k < BATCH; k++) {
      const int i = first + k * THREADS, group = divide (i, inverse),
                word = i - group * squares.words;
      const uint8_t *column = source.component[0].data +
          (unsigned) min (squares.left + 4 * word, (source.size[0] & -4) - 4) * C;

      places[k] = group < squares.groups ? (group * pitch + word) * STRIDE<C> : -1;
#pragma unroll
      for (int j = 0; j < 4; j++) {
        const uint8_t *row =
            column + (ptrdiff_t) min (squares.top + 4 * group + j, source.size[1] - 1) * step;
#pragma unroll
        for (int c = 0; c < C; c++)
          if (places[k] >= 0)
            stored[k][j][c] =
                __ldcs ((const uint32_t *) row + c); // Leaves the cache to the weights.
      }
    }
#pragma unroll
    for (int k = 0; k < BATCH && places[k] >= 0; k++) {
      uint32_t rows[4][C];
#pragma unroll
      for (int i = 0; i < 4 * C; i++)
        rows[i / C][i % C] = pick_bytes (stored[k][i / C], [&] (int x) { return x * C + i % C; });
      put_square (staged + places[k], rows);
    }
  }
}

template <typename Reader>
static __device__ __forceinline__ void
stage_any (const CuvSource &source, Squares squares, uint4 *staged, int pitch)
{
  constexpr int C = Reader::CHANNELS;
  // Neighbouring threads read neighbouring bytes, also of a turned picture.
  const bool turned =
      abs ((int) source.component[0].step[0]) > abs ((int) source.component[0].step[1]);
  const int run = turned ? squares.groups : squares.words, last = source.size[0] - 1;
  const float inverse = __frcp_rn (run);

  for (int i = threadIdx.x; i < squares.count (); i += THREADS) {
    const int outer = divide (i, inverse), inner = i - outer * run;
    const int group = turned ? inner : outer, word = turned ? outer : inner,
              x = squares.left + 4 * word;
    uint32_t rows[4][C];

#pragma unroll
    for (int j = 0; j < 4; j++) {
      const int y = min (squares.top + 4 * group + j, source.size[1] - 1);
      Reader::read_four (source,
          { min (x, last), min (x + 1, last), min (x + 2, last), min (x + 3, last) },
          { y, y, y, y }, rows[j]);
    }
    put_square (staged + (group * pitch + word) * STRIDE<C>, rows);
  }
}

template <typename Reader>
static __global__ void
__launch_bounds__ (THREADS, BLOCKS)
    pillow_kernel (const __grid_constant__ Job job, const __grid_constant__ Tiling tiling)
{
  constexpr int C = Reader::CHANNELS;
  extern __shared__ uint4 staged[]; // [groups][words][channel]
  uint4 *middle = staged + tiling.groups * tiling.words * STRIDE<C>; // [groups][width / 4][channel]

  const CuvSource &source = job.params.source;
  const CuvTarget &target = job.params.target;
  const int width = 1 << tiling.width_log2, left = blockIdx.x * width,
            top = blockIdx.y * tiling.height;
  const int column = threadIdx.x & (width - 1);
  const Span across (job, 0, left, width), down (job, 1, top, tiling.height);
  const bool empty = across.begin >= across.end || down.begin >= down.end;
  const int quad = column & (width / 4 - 1), x = left + 4 * quad,
            lines = 4 * THREADS >> tiling.width_log2;
  const int bottom = x < target.size[0] ? min (top + tiling.height, target.size[1]) : 0;
  int y = top + (4 * threadIdx.x >> tiling.width_log2);

  if (empty) {
    for (uint32_t nothing[C] = {}; y < bottom; y += lines)
      write_four (target, tiling.writing, x, y, 0, nothing);
    return;
  }

  Squares squares;
  const Filter filter (across, left + column);

  squares.left = across.first (across.begin) & -4;
  squares.top = down.first (down.begin);
  squares.words = (across.first (across.end - 1) + across.taps - squares.left + 3) >> 2;
  squares.groups = (down.first (down.end - 1) + down.taps - squares.top + 3) >> 2;

  if (Reader::READS == Reading::BYTES && tiling.interleaved &&
      (source.size[0] % 4 == 0 || squares.left + 4 * squares.words <= source.size[0]))
    stage_interleaved<C> (source, squares, staged, tiling.words);
  else
    stage_any<Reader> (source, squares, staged, tiling.words);
  __syncthreads ();

  // A thread keeps to its column, so its place in `middle` moves on by a constant.
  const int group_step = THREADS >> tiling.width_log2,
            staged_step = group_step * tiling.words * STRIDE<C>;
  const int first_group = threadIdx.x >> tiling.width_log2;
  const uint4 *from = staged + first_group * tiling.words * STRIDE<C>;
  uint32_t *to = (uint32_t *) (middle + threadIdx.x / 4 * STRIDE<C>) +threadIdx.x % 4;

  for (int rest = across.has (left + column) ? squares.groups - first_group : 0; rest > 0;
       rest -= group_step, from += staged_step, to += THREADS * STRIDE<C>) {
    uint32_t result[C];

    filter_lines (from, STRIDE<C>, squares.left, across, filter, result);
#pragma unroll
    for (int c = 0; c < C; c++)
      to[4 * c] = result[c];
  }
  Filter next (down, y);
  __syncthreads ();

  uint32_t shown = 0;
#pragma unroll
  for (int i = 0; i < 4; i++)
    shown |= across.has (x + i) ? 255u << 8 * i : 0;

  for (; y < bottom; y += lines) {
    const Filter row = next;
    uint32_t result[C];

    next = Filter (down, y + lines);
    filter_lines (middle + quad * STRIDE<C>, width / 4 * STRIDE<C>, squares.top, down, row, result);
    write_four (target, tiling.writing, x, y, down.has (y) ? shown : 0, result);
  }
}

// The words that a tile's side reads, with the one after its last tap.
static int
count_words (const Tables &tables, int vertical, int side, int misalignment)
{
  const int last_first = (int) fmin (ceil ((side - 1) * tables.ratio[vertical]) + 1, CUV_MAX_SIDE);

  return (misalignment + last_first + tables.taps[vertical]) / 4 + 1;
}

// Halves the tile until it leaves room for other blocks, and work for every multiprocessor.
bool
launch_pillow (CuvRunner *runner, const Job &job)
{
  const CuvSource &source = job.params.source;
  const bool aligned =
      ((uintptr_t) source.component[0].data | source.component[0].step[1]) % 4 == 0;
  Tiling tiling = { 7, 32, 0, 0, is_interleaved (source) && aligned,
    choose_writing (job.params.target, source.channels) };

  for (;;) {
    const int width = 1 << tiling.width_log2, outputs = width * tiling.height;

    tiling.words = count_words (job.tables, 0, width, 3);
    tiling.groups = count_words (job.tables, 1, tiling.height, 0);

    const size_t shared =
        sizeof (uint4) * (source.channels | 1) * tiling.groups * (tiling.words + width / 4);
    if (outputs > THREADS ? shared <= GOOD_SHARED && job.fills (runner, width, tiling.height)
                          : shared <= MAX_SHARED) {
      with_reader<false> (source, [&] (auto reader) {
        pillow_kernel<decltype (reader)>
            <<<job.grid (width, tiling.height), THREADS, shared, runner->stream>>> (job, tiling);
      });
      return true;
    }

    // With smaller tiles, most of the work would be on their margins.
    if (outputs <= 32)
      return false;
    if (tiling.height > 1 && (width == 4 || tiling.groups > tiling.words))
      tiling.height /= 2;
    else
      tiling.width_log2--;
  }
}
