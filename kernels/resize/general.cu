// Any depth and ratio, with 64-bit sums: all but the arithmetic of OpenCV. A block filters the
// source rows of its tile across, as many as fit into shared memory at a time, and adds them to its
// outputs.
#include "resize/access.cuh"
#include "resize/job.cuh"

constexpr int THREADS = 256, WIDEST_LOG2 = 5;

// A thread works on this many rows at once, in both passes.
template <typename Reader>
constexpr int ROWS_OF = Reader::CHANNELS > 2 ? 2 : 4;

template <typename Reader, int C, int ROWS>
static __device__ __forceinline__ void
filter_across (const CuvSource &source, const Span &across, int x, const int (&y)[ROWS],
    int64_t (&sums)[ROWS][C])
{
  const int first = across.first (x), low = across.axis.origin, high = low + across.axis.size - 1;
  const int32_t *weights = (const int32_t *) across.weights (x);

#pragma unroll(ROWS / 2)
  for (int tap = 0; tap < across.taps; tap++) {
    const int weight = __ldg (weights), column = min (max (first + tap, low), high);

    weights += tap % 4u == 3 ? 4 * across.table.outputs - 3 : 1;
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
      int pixel[C] = {};

      Reader::read_one (source, column, y[j], pixel);
#pragma unroll
      for (int c = 0; c < C; c++)
        sums[j][c] += (int64_t) weight * pixel[c];
    }
  }
}

// The source rows that a tile needs are numbered as slots. If the outputs skip rows, each has slots
// of its own.
struct Slots {
  const Span &down;
  bool skips;
  int top, count;

  __device__ __forceinline__ Slots (const Span &span) : down (span), top (span.first (span.begin))
  {
    const int all = down.first (down.end - 1) + down.taps - top,
              needed = (down.end - down.begin) * down.taps;

    skips = needed < all;
    count = min (needed, all);
  }

  __device__ __forceinline__ int first_of (int y) const
  {
    return skips ? (y - down.begin) * down.taps : down.first (y) - top;
  }

  __device__ __forceinline__ int row (unsigned slot) const
  {
    const int y =
        skips ? down.first (down.begin + slot / down.taps) + slot % down.taps : top + slot;
    return min (max (y, down.axis.origin), down.axis.origin + down.axis.size - 1);
  }
};

template <typename Reader>
static __global__ void
__launch_bounds__ (THREADS, 4)
    general_kernel (const __grid_constant__ Job job, int width_log2, int height)
{
  constexpr int C = Reader::CHANNELS, ROWS = ROWS_OF<Reader>;
  __shared__ int middle[C][ROWS * THREADS]; // [slot][column]

  const CuvResize &params = job.params;
  const CuvArithmetic arithmetic = cuv_arithmetic (&params);
  const int width = 1 << width_log2, lines = THREADS >> width_log2, room = ROWS * lines;
  const int column = threadIdx.x & (width - 1), line = threadIdx.x >> width_log2;
  const int x = blockIdx.x * width + column, top = blockIdx.y * height;
  const Span across (job, 0, blockIdx.x * width, width), down (job, 1, top, height);
  int64_t sums[ROWS][C] = {};

  if (across.begin < across.end && down.begin < down.end) {
    const Slots slots (down);

    for (int done = 0; done < slots.count; done += room) {
      if (across.has (x) && done + ROWS * line < slots.count) {
        int64_t row_sums[ROWS][C] = {};
        int rows[ROWS];

#pragma unroll
        for (int j = 0; j < ROWS; j++)
          rows[j] = slots.row (min (done + ROWS * line + j, slots.count - 1));
        filter_across<Reader> (params.source, across, x, rows, row_sums);
#pragma unroll
        for (int i = 0; i < ROWS * C; i++)
          middle[i % C][(ROWS * line + i / C) * width + column] =
              cuv_round_across (arithmetic, row_sums[i / C][i % C]);
      }
      __syncthreads ();

#pragma unroll
      for (int j = 0; j < ROWS; j++) {
        const int y = top + line + j * lines;
        if (!across.has (x) || !down.has (y))
          continue;

        const int first = slots.first_of (y) - done, end = min (down.taps, room - first);
        const int32_t *weights = (const int32_t *) down.weights (y);
#pragma unroll 2
        for (int tap = max (-first, 0); tap < end; tap++) {
          const int weight = __ldg (weights + ((tap & -4) * down.table.outputs + (tap & 3)));
#pragma unroll
          for (int c = 0; c < C; c++)
            sums[j][c] += (int64_t) weight * middle[c][(first + tap) * width + column];
        }
      }
      __syncthreads ();
    }
  }

#pragma unroll
  for (int j = 0; j < ROWS; j++) {
    const int y = top + line + j * lines;
    if (x >= params.target.size[0] || y >= min (top + height, params.target.size[1]))
      return;

    uint8_t *pixel = cuv_target_pixel (&params.target, blockIdx.z, x, y);
#pragma unroll
    for (int c = 0; c < C; c++)
      cuv_target_store (&params.target, params.source.depth, pixel, c,
          across.has (x) && down.has (y)
              ? cuv_round_down (arithmetic, params.source.depth, sums[j][c])
              : params.target.fill[c]);
  }
}

// A small output gets small tiles. A narrow tile has more threads for its source rows.
void
launch_general (CuvRunner *runner, const Job &job)
{
  with_reader<true> (job.params.source, [&] (auto reader) {
    constexpr int OUTPUTS = ROWS_OF<decltype (reader)> * THREADS;
    int width_log2 = WIDEST_LOG2, height = OUTPUTS >> WIDEST_LOG2;

    while (height > 8 && !job.fills (runner, 1 << width_log2, height))
      height /= 2;
    while (width_log2 > 0 && !job.fills (runner, 1 << width_log2, height) &&
        height * job.tables.ratio[1] > OUTPUTS >> width_log2)
      width_log2--;
    general_kernel<decltype (reader)>
        <<<job.grid (1 << width_log2, height), THREADS, 0, runner->stream>>> (
            job, width_log2, height);
  });
}
