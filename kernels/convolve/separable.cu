// Separable kernels in one launch: a block filters its columns downwards into shared memory, and
// then those across. Both ways a thread makes a run of outputs, so each value that it loads serves
// several.
#include "convolve/methods.cuh"
#include "core/strip.cuh"

// With runs of 9, and rows that are 4 banks apart, a warp's 4 runs in each of 8 rows meet in no
// bank. The width in bytes is a whole number of runs for any pixel.
constexpr int THREADS = 128, ROWS = 8, RUN = 9, WIDTH = 48 * RUN;
constexpr int MAX_TAPS = CUV_CONVOLVE_MAX_SIZE + 1;
static_assert (MAX_TAPS % BAND == 0, "the last band must fit");

struct Factors {
  float across[MAX_TAPS], down[MAX_TAPS], middle;
};

// The columns that a block filters downwards, which start at a whole word.
struct Columns {
  int lead_bytes; // Left of the tile.
  int skipped; // Samples before the first that is needed.
  int words, pitch; // The pitch is in floats.

  __host__ __device__ Columns (const Footprint &footprint, const CuvPlane &plane, int bytes)
  {
    const int step = plane.channels * bytes, reach = footprint.anchor_x * step;

    lead_bytes = (reach + 3) / 4 * 4;
    skipped = (lead_bytes - reach) / bytes;
    words = (lead_bytes - reach + WIDTH + (cuv_padded_taps (footprint.width) - 1) * step + 3) / 4;
    pitch = (words * (4 / bytes) + 27) / 32 * 32 + 4;
  }
};

template <typename Sample>
static __device__ __forceinline__ void
filter_down (const Strip &strip, const int *source_row, const Factors &factors, int taps, float *to,
    int pitch)
{
  constexpr int SAMPLES = 4 / sizeof (Sample);
  const Significant<Sample> significant (strip.plane);
  float sums[SAMPLES][ROWS] = {};

  for_each_band (taps, [&] (int first, auto band) {
    uint32_t words[ROWS + band.value - 1];

    strip.load (words, [&] (int i) { return source_row[first + i]; });
#pragma unroll
    for (int i = 0; i < SAMPLES; i++)
      add_taps<band.value> (sums[i], factors.down + first, [&] (int row) {
        return __uint_as_float (sample_at<Sample> (significant (words[row]), i));
      });
  });

#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    Bytes<4 * SAMPLES> values;
#pragma unroll
    for (int i = 0; i < SAMPLES; i++)
      values.word[i] = __float_as_uint (sums[i][row]);
    *(Bytes<4 * SAMPLES> *) (to + row * pitch) = values;
  }
}

// The bits of the sample at a byte and row that may lie outside the plane.
template <typename Sample>
static __device__ float
load_anywhere (const CuvPlane &src, int x, int source_row, CuvBorder border)
{
  x = border_byte (src, x, border);
  return (x | source_row) < 0 ? 0
                              : __uint_as_float (Significant<Sample> (src) (
                                    *(const Sample *) (cuv_row (&src, source_row) + x)));
}

template <typename Sample>
static __global__ void
__launch_bounds__ (THREADS, 6) separable_kernel (const __grid_constant__ Frame frame,
    const __grid_constant__ Factors factors, Footprint footprint, Finish finish)
{
  constexpr int BYTES = sizeof (Sample);
  extern __shared__ float4 filtered[];
  __shared__ Bytes<16> results[ROWS][WIDTH / 16];
  alignas (16) __shared__ int source_row[MAX_TAPS + ROWS];

  const CuvPlane &src = frame.src.plane[blockIdx.z], &dst = frame.dst.plane[blockIdx.z];
  const int left = blockIdx.x * WIDTH, top = blockIdx.y * ROWS, row_bytes = cuv_row_bytes (&src);
  if (left >= row_bytes || top >= src.height)
    return;

  for (int i = threadIdx.x; i < cuv_padded_taps (footprint.height) + ROWS; i += THREADS)
    source_row[i] = cuv_border_index (top + i - footprint.anchor_y, src.height, footprint.border);
  __syncthreads ();

  const Columns columns (footprint, src, BYTES);
  const int channels = src.channels, step = channels * BYTES;
  const int needed = row_bytes + (footprint.width - 1 - footprint.anchor_x) * step;
  for (int word = threadIdx.x; word < columns.words; word += THREADS) {
    // The others meet only weights of 0, or outputs beyond the row, but must be numbers.
    const int x = left - columns.lead_bytes + 4 * word;
    filter_down<Sample> (Strip (src, x < needed ? x : 0, footprint.border), source_row, factors,
        footprint.height, (float *) filtered + word * (4 / BYTES), columns.pitch);
  }
  __syncthreads ();

  const int row = threadIdx.x % ROWS;
#pragma unroll 1
  for (int run = threadIdx.x / ROWS; run < WIDTH / BYTES / RUN; run += THREADS / ROWS) {
    const int pixels = channels == 3 ? run / 3 : run >> channels / 2;
    const int first = pixels * channels * (RUN - 1) + run;
    const float *values = (const float *) filtered + row * columns.pitch + columns.skipped + first;
    float sums[RUN] = {};

    for_each_band (footprint.width, [&] (int tap, auto band) {
      add_taps<band.value> (
          sums, factors.across + tap, [&] (int i) { return values[(tap + i) * channels]; });
    });
    if (factors.middle != 0) {
      const int x = left + first * BYTES + (footprint.width / 2 - footprint.anchor_x) * step;
#pragma unroll
      for (int i = 0; i < RUN; i++)
        sums[i] = fmaf (factors.middle,
            load_anywhere<Sample> (
                src, x + i * step, source_row[footprint.height / 2 + row], footprint.border),
            sums[i]);
    }
#pragma unroll
    for (int i = 0; i < RUN; i++)
      ((Sample *) results[row])[first + i * channels] = finish (sums[i]);
  }
  __syncthreads ();

  for (int i = threadIdx.x; i < ROWS * WIDTH / 16; i += THREADS) {
    const int x = left + i % (WIDTH / 16) * 16, y = top + i / (WIDTH / 16);

    if (x < row_bytes && y < src.height)
      store_filtered (src, dst, x, y, results[y - top][i % (WIDTH / 16)]);
  }
}

bool
convolve_separable (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  const double unit = Finish::unit (params);
  Factors factors = {};
  for (int i = 0; i < params->width; i++)
    factors.across[i] = params->across[i] * unit;
  for (int j = 0; j < params->height; j++)
    factors.down[j] = params->down[j] * DENORMAL_BOOST;
  factors.middle = Finish::boosted (params, params->middle);

  const Footprint footprint (params);
  const CuvPlane &plane = widest_pixels (frame);
  const int shared = Columns (footprint, plane, plane.bytes).pitch * ROWS * sizeof (float);
  const auto kernel = plane.bytes == 1 ? separable_kernel<uint8_t> : separable_kernel<uint16_t>;
  dim3 grid = tile_grid (&frame.src, ROWS, WIDTH);
  grid.z = cuv_filtered_planes (frame.chroma, &frame.src);

  if (!pass_chroma (runner, frame) || !allow_shared (runner, kernel, shared))
    return false;
  kernel<<<grid, THREADS, shared, runner->stream>>> (
      frame, factors, footprint, Finish (params, plane));
  return CUV_LAUNCHED (runner);
}
