// Both methods at any depth, with any settings. A warp walks down a band of the picture, two rows
// at a time. Each lane keeps the last rows of its four columns in registers, and gets the columns
// beside them by shuffles. The outermost lanes are there only for that.
#include "core/samples.cuh"
#include "core/strip.cuh"
#include "debayer/job.cuh"

constexpr int COLUMNS = 4, HALO = 2, LANES = 32 - 2 * HALO, BAND_WIDTH = LANES * COLUMNS;
// Bands are as tall as gives each multiprocessor this many. More hide latency, but each reads
// 2 * REACH rows that it does not write.
constexpr int DIRECTIONAL_BANDS = 16, BILINEAR_BANDS = 20, MIN_ROWS = 8;

using Row = float[COLUMNS];
using Colors = float[COLUMNS][3];

// Column i, counted from the lane's first. i must be known at compile time.
static __device__ __forceinline__ float
column (const Row &row, int i)
{
  return i < 0       ? __shfl_up_sync (~0u, row[i + COLUMNS], 1)
      : i >= COLUMNS ? __shfl_down_sync (~0u, row[i - COLUMNS], 1)
                     : row[i];
}

// A row that has values in the columns of this parity gets, in each of the others, the sum of the
// two beside it.
static __device__ __forceinline__ void
sum_between (Row &row, int parity)
{
#pragma unroll
  for (int i = 1 - parity; i < COLUMNS; i += 2)
    row[i] = column (row, i - 1) + column (row, i + 1);
}

// The last N rows of something, the newest last.
template <int N>
struct Rows {
  Row row[N] = {};

  __device__ __forceinline__ const Row &operator[] (int i) const
  {
    return row[i];
  }

  __device__ __forceinline__ Row &push (const Row &next)
  {
#pragma unroll
    for (int j = 0; j < N; j++)
#pragma unroll
      for (int i = 0; i < COLUMNS; i++)
        row[j][i] = j + 1 < N ? row[j + 1][i] : next[i];
    return row[N - 1];
  }
};

// The methods. `step` takes the levels of the row that is REACH below a row of this parity, and
// gives that row's colours: its sites' own, green and the other.

struct Bilinear {
  static constexpr int REACH = CUV_BILINEAR_REACH, BANDS = BILINEAR_BANDS;
  static constexpr bool COPIES_EDGES = true;
  Rows<3> sites, greens; // Each with its sums between.

  __device__ __forceinline__ void step (
      const CuvDebayer &, const Row &levels, int parity, Colors &colors)
  {
    sum_between (sites.push (levels), 1 - parity);
    sum_between (greens.push (levels), parity);
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
      const bool site = i % 2 == parity;

      colors[i][0] = site ? sites[1][i] : sites[1][i] / 2;
      colors[i][1] = site ? (greens[1][i] + (greens[0][i] + greens[2][i])) / 4 : greens[1][i];
      colors[i][2] = (sites[0][i] + sites[2][i]) * (site ? 0.25f : 0.5f);
    }
  }
};

struct Directional {
  static constexpr int REACH = CUV_DIRECTIONAL_REACH, BANDS = DIRECTIONAL_BANDS;
  static constexpr bool COPIES_EDGES = false;
  Rows<7> levels;
  // These have values at the sites. The changes and the differences have their sums between.
  Rows<2> estimates[2]; // Across, then down.
  Rows<3> changes[2], differences;

  // For the middle row of the levels.
  __device__ __forceinline__ void estimate (int parity)
  {
    float wide[9];
#pragma unroll
    for (int j = 0; j < 9; j++)
      wide[j] = column (levels[3], parity + j - 3);

#pragma unroll
    for (int axis = 0; axis < 2; axis++) {
      Row difference = {}, change = {};
#pragma unroll
      for (int i = parity; i < COLUMNS; i += 2) {
        float line[7];
#pragma unroll
        for (int j = 0; j < 7; j++)
          line[j] = axis ? levels[j][i] : wide[i - parity + j];

        const CuvEstimate estimate = cuv_debayer_estimate (line);
        difference[i] = estimate.difference;
        change[i] = estimate.change;
      }
      estimates[axis].push (difference);
      sum_between (changes[axis].push (change), parity);
    }
  }

  // For the row above that.
  __device__ __forceinline__ void blend (const CuvDebayer &params, int parity)
  {
    Row difference = {};
#pragma unroll
    for (int i = parity; i < COLUMNS; i += 2) {
      const float greens[] = { column (levels[2], i - 1), column (levels[2], i + 1), levels[1][i],
        levels[3][i] };
      const float blended = cuv_debayer_blend (&params, { estimates[0][0][i], changes[0][1][i] },
          changes[0][0][i] + changes[0][2][i], { estimates[1][0][i], changes[1][1][i] },
          changes[1][0][i] + changes[1][2][i]);

      difference[i] = cuv_debayer_limit (blended, levels[2][i], greens);
    }
    sum_between (differences.push (difference), parity);
  }

  __device__ __forceinline__ void step (
      const CuvDebayer &params, const Row &next, int parity, Colors &colors)
  {
    Row &newest = levels.push (next);
    if (params.roots) {
#pragma unroll
      for (float &level : newest)
        level = cuv_debayer_root (&params, level);
    }

    estimate (parity);
    blend (params, 1 - parity);
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
      const bool site = i % 2 == parity;
      const float level = levels[1][i], green = site ? level + differences[1][i] : level;

      colors[i][0] = site ? level : green - differences[1][i] / 2;
      colors[i][1] = green;
      colors[i][2] = green - (differences[0][i] + differences[2][i]) * (site ? 0.25f : 0.5f);
    }
    if (params.roots) {
#pragma unroll
      for (int i = 0; i < 3 * COLUMNS; i++)
        colors[i / 3][i % 3] = cuv_debayer_square (&params, colors[i / 3][i % 3]);
    }
  }
};

// A lane's columns of the mosaic, reflected at its edges.
template <typename Sample>
struct Reader {
  static constexpr int SIZE = sizeof (Sample);
  struct Pair {
    uint32_t words[SIZE][2]; // By strip and row.
  };

  const DebayerJob &job;
  const Strip strips[2]; // Bytes need only the first.

  __device__ Reader (const DebayerJob &job, int x)
      : job (job), strips{ { job.src, x * SIZE, CUV_BORDER_REFLECT101 },
          { job.src, x * SIZE + 4, CUV_BORDER_REFLECT101 } }
  {
  }

  __device__ __forceinline__ Pair fetch (int y) const
  {
    int rows[2];
    Pair pair;
#pragma unroll
    for (int j = 0; j < 2; j++)
      rows[j] = max (cuv_border_index (y + j, job.src.height, CUV_BORDER_REFLECT101), 0);
#pragma unroll
    for (int i = 0; i < SIZE; i++)
      strips[i].load (pair.words[i], [&] (int j) { return rows[j]; });
    return pair;
  }

  __device__ __forceinline__ void decode (const Pair &pair, int j, int parity, Row &levels) const
  {
    const CuvDebayer &params = job.params;
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
      uint32_t word = pair.words[i * SIZE / 4][j];
      if constexpr (SIZE == 2)
        word = Significant<Sample> (job.src) (
            __byte_perm (word, 0, params.big_endian ? 0x2301 : 0x3210));
      levels[i] = cuv_difference (sample_at<Sample> (word, i % (4 / SIZE)), params.black);
    }
    if (params.scales) {
#pragma unroll
      for (int i = 0; i < COLUMNS; i++)
        levels[i] =
            cuv_debayer_level (&params, levels[i], params.slopes[i % 2 == parity ? 2 * parity : 1]);
    }
  }
};

// From a lane's colours to the output.
struct Writer {
  using Codes = uint32_t[COLUMNS][3];
  struct Shared {
    Bytes<16> runs[2 * LANES];
    float octaves[CUV_OCTAVES];
  };

  const DebayerJob &job;
  Shared &shared;
  const int left, lane, x;

  __device__ Writer (const DebayerJob &job, Shared &shared)
      : job (job), shared (shared), left (blockIdx.x * BAND_WIDTH), lane ((int) threadIdx.x - HALO),
        x (left + lane * COLUMNS)
  {
    if (!job.params.curve.straight) {
      for (int i = threadIdx.x; i < CUV_OCTAVES; i += 32)
        shared.octaves[i] = job.params.octaves[i];
      __syncwarp ();
    }
  }

  __device__ __forceinline__ void copy_edge_columns (Colors &colors) const
  {
    const int last = job.src.width - 1;
    if (last < 2 || (left > 0 && last >= left + BAND_WIDTH))
      return;

#pragma unroll
    for (int c = 0; c < 3; c++) {
      const float before = __shfl_up_sync (~0u, colors[COLUMNS - 1][c], 1);
#pragma unroll
      for (int i = COLUMNS - 1; i >= 0; i--)
        colors[i][c] = x + i != last ? colors[i][c] : i > 0 ? colors[i - 1][c] : before;
      colors[0][c] = x == 0 ? colors[1][c] : colors[0][c];
    }
  }

  __device__ __forceinline__ void finish (Colors &colors, int parity, Codes &codes) const
  {
    const CuvDebayer &params = job.params;
    auto each = [] (auto visit) {
#pragma unroll
      for (int i = 0; i < 3 * COLUMNS; i++)
        visit (i / 3, i % 3);
    };

    Colors ordered;
    each ([&] (int i, int c) {
      ordered[i][c] = job.swaps != parity ? colors[i][2 - c] : colors[i][c];
    });
    each ([&] (int i, int c) { colors[i][c] = ordered[i][c]; });
    if (params.mixes)
      each ([&] (int i, int c) { colors[i][c] = cuv_debayer_mix (params.matrix[c], ordered[i]); });
    if (params.curve.straight)
      each ([&] (int i, int c) { codes[i][c] = cuv_debayer_round (&params, colors[i][c]); });
    else
      each ([&] (int i, int c) {
        codes[i][c] = cuv_debayer_raise (&params, shared.octaves, colors[i][c]);
      });
  }

  // UNITS units of N bytes, in which sample i is code (i).
  template <typename Sample, int N, int UNITS = 1, typename Code>
  __device__ __forceinline__ void store (const CuvPlane &plane, int y, Code code) const
  {
    using Run = Samples<Sample, N>;
    constexpr int PIXEL = N * UNITS / COLUMNS;
    Bytes<N> units[UNITS];
#pragma unroll
    for (int unit = 0; unit < UNITS; unit++)
      units[unit] = Run::of ([&] (int i) { return code (unit * Run::COUNT + i); }).bytes;

    if constexpr (UNITS > 1)
      store_side_by_side<LANES, false> (cuv_row (&plane, y) + left * PIXEL,
          (plane.width - left) * PIXEL, shared.runs, lane, units);
    else if (lane >= 0 && lane < LANES && x < plane.width)
      store_bytes (cuv_row (&plane, y) + x * PIXEL, units[0], (plane.width - x) * PIXEL);
  }

  __device__ __forceinline__ void write (const Codes &codes, int y) const
  {
    const CuvPlane &out = job.out[0];
    auto with_alpha = [&] (int i) { return i % 4 == 3 ? 0xffff : codes[i / 4][i % 4]; };

    if (out.channels == 3) {
      store<uint8_t, 4, 3> (out, y, [&] (int i) { return codes[i / 3][i % 3]; });
    } else if (out.channels == 4 && out.bytes == 1) {
      store<uint8_t, 16> (out, y, with_alpha);
    } else if (out.channels == 4) {
      store<uint16_t, 16, 2> (out, y, with_alpha);
    } else {
#pragma unroll
      for (int c = 0; c < 3; c++) {
        if (out.bytes == 1)
          store<uint8_t, 4> (job.out[c], y, [&] (int i) { return codes[i][c]; });
        else
          store<uint16_t, 8> (job.out[c], y, [&] (int i) { return codes[i][c]; });
      }
    }
  }
};

// A block is one warp, so that the compiler knows its branches to be uniform. The bound only
// leaves registers for all bands, which a count of blocks could not say for Turing. `rows` is even.
template <typename Method, typename Sample>
static __global__ void __launch_bounds__ (32 * Method::BANDS)
    strips_kernel (const __grid_constant__ DebayerJob job, int rows)
{
  __shared__ Writer::Shared shared;
  const Writer writer (job, shared);
  const Reader<Sample> reader (job, writer.x);
  const int height = job.src.height, top = job.top + blockIdx.y * rows;
  const int first = max (top, 0), end = min (top + rows, height);
  Method method;

  auto next = reader.fetch (top - Method::REACH);
#pragma unroll 1
  for (int pair_y = top - 2 * Method::REACH; pair_y < end; pair_y += 2) {
    const auto pair = next;
    if (pair_y + 2 < end)
      next = reader.fetch (pair_y + 2 + Method::REACH);

#pragma unroll
    for (int parity = 0; parity < 2; parity++) {
      const int y = pair_y + parity;
      Row levels;
      Colors colors;
      Writer::Codes codes;

      reader.decode (pair, parity, (parity + Method::REACH) % 2, levels);
      method.step (job.params, levels, parity, colors);
      if (y < first || y >= end)
        continue;

      if constexpr (Method::COPIES_EDGES)
        writer.copy_edge_columns (colors);
      writer.finish (colors, parity, codes);
      if constexpr (Method::COPIES_EDGES)
        for_each_copy (y, height, [&] (int row) { writer.write (codes, row); });
      else
        writer.write (codes, y);
    }
  }
}

template <typename Method>
static void
launch (CuvRunner *runner, const DebayerJob &job)
{
  const int across = cuv_div_up (job.src.width, BAND_WIDTH), height = job.src.height - job.top;
  const int down = max (runner->processors * Method::BANDS / across, 1);
  const int rows = max (2 * cuv_div_up (height, 2 * down), MIN_ROWS);
  const auto kernel =
      job.src.bytes == 1 ? strips_kernel<Method, uint8_t> : strips_kernel<Method, uint16_t>;

  kernel<<<dim3 (across, cuv_div_up (height, rows)), 32, 0, runner->stream>>> (job, rows);
}

bool
launch_strips (CuvRunner *runner, const DebayerJob &job)
{
  if (!cuv_count_processors_cuda (runner))
    return false;
  (job.params.method == CUV_DEBAYER_BILINEAR ? launch<Bilinear> : launch<Directional>) (runner,
      job);
  return true;
}
