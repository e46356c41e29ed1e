// Any conversion between aligned planes, with one kernel for each pair of layouts. A thread
// converts 8x2 pixels.
#include <type_traits>
#include <utility>

#include "convert/run.cuh"
#include "convert/tuned.cuh"

constexpr int PIXELS = 8, WARPS = 4, NARROW_PRECISION = 20;

// A layout is the components that every pixel has, and the chroma that two share across.
template <typename Sample, int COUNT, int STEP>
using Full = Run<Sample, 0, COUNT, STEP, PIXELS>;
template <typename Sample, int STEP>
using Halved = Run<Sample, 1, 2, STEP, PIXELS / 2>;

struct NoChroma {
  static constexpr int components = 0;

  static bool fits (const CuvImage &)
  {
    return true;
  }

  __device__ NoChroma (const CuvImage &, int, int)
  {
  }
};

// How halved chroma reaches the pixels.
enum Chroma {
  UNUSED,
  REPEATED,
  INTERPOLATED
};

struct AlignedJob {
  CuvConvert params;
  CuvImage src, dst;
  int runs; // In a row.
};

// cuv_convert_mix for inputs that count in 1 / 2^FRACTION. NARROW is for 8 bits on both sides.
template <int FRACTION, bool NARROW, int N>
static __device__ __forceinline__ int
mix (const CuvConvert &params, int output, const int (&in)[N])
{
  std::conditional_t<NARROW, int, int64_t> sum = params.offset[output] * (1 << FRACTION);

  // Luma comes last, so that pixels with the same chroma share the rest.
#pragma unroll
  for (int j = N - 1; j >= 0; j--)
    sum += (decltype (sum)) params.matrix[output][j] * in[j];
  if (NARROW)
    return sum >> NARROW_PRECISION;
  return __funnelshift_rc (sum, (int64_t) sum >> 32, params.precision + FRACTION);
}

// Component j around sample i of the middle row, in sixteenths. Along each axis TAPS taps can
// have a weight, from the one that the output's parity numbers.
template <int TAPS, typename In>
static __device__ __forceinline__ int
weigh (const In (&rows)[3], int j, int i, const CuvTaps (&taps)[2], int odd_x, int odd_y)
{
  int sum = 0;
#pragma unroll
  for (int x = odd_x; x < odd_x + TAPS; x++) {
    int column = 0;
#pragma unroll
    for (int y = odd_y; y < odd_y + TAPS; y++)
      column += taps[1].quarters[odd_y][y] * rows[y](j, i + x - 1);
    sum += taps[0].quarters[odd_x][x] * column;
  }
  return sum;
}

// Stores sample (component, i), saturated, as run number `index` of row y. The whole warp calls
// this, with consecutive runs.
template <typename Out, typename Sample>
static __device__ __forceinline__ void
store (const AlignedJob &job, int index, int y, Sample sample)
{
  auto pack = [&] (int plane, int unit) {
    auto at = [&] (int i) { return sample (plane + i % Out::step, i / Out::step); };
    auto deep = [&] (int i) {
      return cuv_clamp (at (i), 0, cuv_full_scale (job.dst.plane)) << job.dst.plane[0].shift;
    };
    Bytes<Out::unit> bytes;
#pragma unroll
    for (int word = 0; word < Out::unit / 4; word++) {
      const int i = (unit * Out::unit + 4 * word) / Out::size;
      bytes.word[word] = Out::size == 1
          ? pack_saturated (at (i), at (i + 1), at (i + 2), at (i + 3))
          : __byte_perm (deep (i), deep (i + 1), 0x5410);
    }
    return bytes;
  };

  if constexpr (Out::units == 1) {
#pragma unroll
    for (int plane = 0; plane < Out::planes; plane++)
      if (index < job.runs)
        Out::place (job.dst, plane, index, y, 0) = pack (plane, 0);
  } else {
    // A run is wider than one store, so the warp puts its runs side by side first. An odd stride
    // between threads avoids bank conflicts.
    constexpr int STRIDE = Out::units | 1;
    __shared__ Bytes<Out::unit> shared[WARPS][32 * STRIDE];
    const int lane = threadIdx.x, first = index - lane;

    __syncwarp ();
#pragma unroll
    for (int unit = 0; unit < Out::units; unit++)
      shared[threadIdx.y][lane * STRIDE + unit] = pack (0, unit);
    __syncwarp ();
#pragma unroll
    for (int i = 0; i < Out::units; i++) {
      const int unit = 32 * i + lane;
      if (unit < (job.runs - first) * Out::units)
        Out::place (job.dst, 0, first, y, unit) =
            shared[threadIdx.y][unit / Out::units * STRIDE + unit % Out::units];
    }
  }
}

// Writes the outputs that every pixel has, in the last two rows of `full`.
template <typename Out, Chroma CHROMA, typename In, typename InChroma>
static __device__ __forceinline__ void
convert_pixels (
    const AlignedJob &job, int index, int top, const In (&full)[3], const InChroma (&halved)[3])
{
  constexpr bool NARROW = In::size == 1 && Out::size == 1;
  const CuvConvert &params = job.params;

#pragma unroll
  for (int row = 0; row < 2; row++) {
    if (row == 1 && top + 1 == job.dst.plane[0].height)
      return;
    store<Out> (job, index, top + row, [&] (int output, int i) {
      const In &own = full[1 + row];

      if (output == 3)
        return In::step == 4 && job.src.n_planes == 4 ? own (3, i) : 255;
      if constexpr (In::components == 3)
        return mix<0, NARROW> (params, output, { own (0, i), own (1, i), own (2, i) });
      else if constexpr (CHROMA == UNUSED)
        return mix<0, NARROW> (params, output, { own (0, i) });
      else if constexpr (CHROMA == REPEATED)
        return mix<0, NARROW> (
            params, output, { own (0, i), halved[1 + row](0, i / 2), halved[1 + row](1, i / 2) });
      else
        return mix<4, false> (params, output,
            { 16 * own (0, i), weigh<2> (halved, 0, i / 2, params.to_pixels[1], i % 2, row),
                weigh<2> (halved, 1, i / 2, params.to_pixels[1], i % 2, row) });
    });
  }
}

template <typename In, typename InChroma, typename Out, typename OutChroma, Chroma CHROMA>
static __global__ void __launch_bounds__ (32 * WARPS)
    aligned_kernel (const __grid_constant__ AlignedJob job)
{
  const CuvConvert &params = job.params;
  const int index = blockIdx.x * 32 + threadIdx.x, run = min (index, job.runs - 1);
  const int top = 2 * (blockIdx.y * WARPS + threadIdx.y);
  if (top >= job.dst.plane[0].height)
    return;

  // Where chroma is repeated, the last two rows are those of the pixels.
  const int down = params.to_pixels[1][1].down, middle = top >> down;
  const In full[] = { { job.src, run, top - 1 }, { job.src, run, top }, { job.src, run, top + 1 } };
  const InChroma halved[] = { { job.src, run, middle - 1 }, { job.src, run, middle },
    { job.src, run, CHROMA == REPEATED ? (top + 1) >> down : middle + 1 } };
  // Without this the compiler moves loads behind the first branch, where they wait in turn.
  __syncwarp ();

  if constexpr (OutChroma::components > 0) {
    store<OutChroma> (job, index, top / 2, [&] (int output, int i) {
      int in[3] = {};
#pragma unroll
      for (int j = 0; j < 3; j++) {
        if constexpr (In::components == 3)
          in[j] = weigh<3> (full, j, 2 * i, params.to_chroma, 0, 0);
        else if constexpr (InChroma::components > 0)
          in[j] = j ? weigh<3> (halved, j - 1, i, params.to_chroma, 0, 0) : 0;
      }
      return mix<4, false> (params, 1 + output, in);
    });
    // From YUV to YUV, luma depends on chroma only if the matrix changes.
    if (CHROMA != UNUSED && !params.matrix[0][1] && !params.matrix[0][2])
      return convert_pixels<Out, UNUSED> (job, index, top, full, halved);
  }
  convert_pixels<Out, CHROMA> (job, index, top, full, halved);
}

template <typename In, typename InChroma, typename Out, typename OutChroma = NoChroma>
static bool
launch (CuvRunner *runner, const AlignedJob &job)
{
  constexpr bool HALVES = OutChroma::components > 0;
  if (Out::components + OutChroma::components != min (job.dst.n_planes, 3) ||
      HALVES != job.params.halves_chroma || !Out::fits (job.dst) || !OutChroma::fits (job.dst))
    return false;

  // Halving reads the neighbours anyway, and repeating is a case of interpolating.
  constexpr Chroma BILINEAR = InChroma::components ? INTERPOLATED : UNUSED;
  constexpr Chroma NEAREST = InChroma::components && !HALVES ? REPEATED : BILINEAR;
  const auto kernel = job.params.interpolates
      ? aligned_kernel<In, InChroma, Out, OutChroma, BILINEAR>
      : aligned_kernel<In, InChroma, Out, OutChroma, NEAREST>;
  const dim3 grid (cuv_div_up (job.runs, 32), cuv_div_up (job.dst.plane[0].height, 2 * WARPS));
  kernel<<<grid, dim3 (32, WARPS), 0, runner->stream>>> (job);
  return true;
}

template <typename In, typename InChroma = NoChroma>
static bool
launch_from (CuvRunner *runner, const AlignedJob &job)
{
  if (In::components + InChroma::components != min (job.src.n_planes, 3) ||
      (InChroma::components > 0) != job.params.to_pixels[1][0].down || !In::fits (job.src) ||
      !InChroma::fits (job.src))
    return false;

  return launch<In, NoChroma, Full<uint8_t, 1, 1>> (runner, job) ||
      launch<In, NoChroma, Full<uint16_t, 1, 1>> (runner, job) ||
      launch<In, InChroma, Full<uint8_t, 3, 1>> (runner, job) ||
      launch<In, InChroma, Full<uint8_t, 3, 3>> (runner, job) ||
      launch<In, InChroma, Full<uint8_t, 3, 4>> (runner, job) ||
      launch<In, InChroma, Full<uint8_t, 1, 1>, Halved<uint8_t, 2>> (runner, job);
}

// Turns BGR into RGB, and says whether it was.
static bool
put_in_memory_order (CuvImage *image)
{
  const bool reversed = image->plane[0].channels > 2 && image->plane[2].data < image->plane[0].data;

  if (reversed)
    std::swap (image->plane[0], image->plane[2]);
  return reversed;
}

int
launch_aligned (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst)
{
  AlignedJob job = { *params, *src, *dst, dst->plane[0].width / PIXELS };

  if (put_in_memory_order (&job.src))
    for (auto &row : job.params.matrix)
      std::swap (row[0], row[2]);
  if (put_in_memory_order (&job.dst)) {
    std::swap (job.params.matrix[0], job.params.matrix[2]);
    std::swap (job.params.offset[0], job.params.offset[2]);
  }
  // A thread's two rows count their taps from the same row of chroma.
  if (!params->to_pixels[1][1].down)
    job.params.to_pixels[1][1] = { 0, 0, { { 0, 4, 0 }, { 0, 0, 4 } } };

  const bool launched = job.runs > 0 &&
      (launch_from<Full<uint8_t, 1, 1>> (runner, job) ||
          launch_from<Full<uint8_t, 1, 1>, Halved<uint8_t, 1>> (runner, job) ||
          launch_from<Full<uint8_t, 1, 1>, Halved<uint8_t, 2>> (runner, job) ||
          launch_from<Full<uint8_t, 1, 2>, Halved<uint8_t, 4>> (runner, job) ||
          launch_from<Full<uint16_t, 1, 1>> (runner, job) ||
          launch_from<Full<uint16_t, 1, 1>, Halved<uint16_t, 1>> (runner, job) ||
          launch_from<Full<uint16_t, 1, 1>, Halved<uint16_t, 2>> (runner, job) ||
          launch_from<Full<uint8_t, 3, 1>> (runner, job) ||
          launch_from<Full<uint8_t, 3, 3>> (runner, job) ||
          launch_from<Full<uint8_t, 3, 4>> (runner, job));
  return launched ? job.runs * PIXELS : 0;
}
