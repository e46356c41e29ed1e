// Chooses a kernel, makes the weights, and has the kernel that takes any job.
#include "resize/job.cuh"

constexpr int WEIGHT_THREADS = 64;
constexpr int COLUMNS = 32, ROWS = 8;
constexpr int MANY_TAPS = 1024; // From here on a warp shares one output.

// blockIdx.y is the axis.
static __global__ void
__launch_bounds__ (WEIGHT_THREADS) weights_kernel (const __grid_constant__ Job job)
{
  const int vertical = blockIdx.y;
  const CuvAxis axis = job.axis (vertical);
  const CuvWeights table = job.tables.of (blockIdx.z, vertical);
  const int i = axis.begin + blockIdx.x * WEIGHT_THREADS + threadIdx.x;

  if (i == axis.begin)
    job.tables.taps_of (blockIdx.z, vertical) = cuv_taps (job.params.method, &axis);
  if (i < axis.end)
    cuv_make_weights (&job.params, &axis, vertical, i, i + 1, &table);
}

// Each output filters its rows again, which costs up to six times the work but no memory. `lanes`
// threads, 1 or 32, share those rows.
template <typename Reader>
static __global__ void
__launch_bounds__ (COLUMNS *ROWS) general_kernel (const __grid_constant__ Job job, int lanes)
{
  constexpr int C = Reader::CHANNELS;
  const CuvResize &params = job.params;
  const CuvArithmetic arithmetic = cuv_arithmetic (&params);
  const int entry = blockIdx.z, lane = lanes == 1 ? 0 : threadIdx.x;
  const int x = lanes == 1 ? blockIdx.x * COLUMNS + threadIdx.x : blockIdx.x,
            y = blockIdx.y * ROWS + threadIdx.y;
  if (x >= params.target.size[0] || y >= params.target.size[1])
    return;

  const CuvAxis across = job.axis (0), down = job.axis (1);
  const bool inside = x >= across.begin && x < across.end && y >= down.begin && y < down.end;
  int64_t sums[C] = {};

  if (inside) {
    const CuvWeights columns = job.tables.of (entry, 0), rows = job.tables.of (entry, 1);
    const int i = x - across.begin, j = y - down.begin;
    const int left = columns.first[i], top = rows.first[j];
    const int width = job.tables.taps_of (entry, 0), height = job.tables.taps_of (entry, 1);

    for (int row = lane; row < height; row += lanes) {
      const int from_y = down.origin + cuv_clamp (top + row, 0, down.size - 1);
      int64_t row_sums[C] = {};

#pragma unroll 2
      for (int tap = 0; tap < width; tap++) {
        const int weight = *cuv_weight (&columns, i, tap);
        int pixel[C] = {};

        Reader::read_one (params.source, across.origin + cuv_clamp (left + tap, 0, across.size - 1),
            from_y, pixel);
#pragma unroll
        for (int c = 0; c < C; c++)
          row_sums[c] += (int64_t) weight * pixel[c];
      }
#pragma unroll
      for (int c = 0; c < C; c++)
        sums[c] += cuv_weigh_down (
            arithmetic, *cuv_weight (&rows, j, row), cuv_round_across (arithmetic, row_sums[c]));
    }
  }

  uint8_t *pixel = cuv_target_pixel (&params.target, entry, x, y);
#pragma unroll
  for (int c = 0; c < C; c++) {
    for (int distance = lanes / 2; distance; distance /= 2)
      sums[c] += __shfl_down_sync (~0u, sums[c], distance);
    if (lane == 0)
      cuv_target_store (&params.target, params.source.depth, pixel, c,
          inside ? cuv_round_down (arithmetic, params.source.depth, sums[c])
                 : params.target.fill[c]);
  }
}

static void
launch_general (CuvRunner *runner, const Job &job)
{
  const int *size = job.params.target.size;
  const int lanes = job.tables.taps[0] * job.tables.taps[1] >= MANY_TAPS ? 32 : 1;
  const dim3 grid (
      cuv_div_up (size[0] * lanes, COLUMNS), cuv_div_up (size[1], ROWS), job.placements.count);

  with_reader<true> (job.params.source, [&] (auto reader) {
    general_kernel<decltype (reader)>
        <<<grid, dim3 (COLUMNS, ROWS), 0, runner->stream>>> (job, lanes);
  });
}

static bool
make_tables (CuvRunner *runner, CuvResizeState *state, const CuvPlacement *placements, Job &job)
{
  const CuvResize &params = job.params;
  const int count = job.placements.count;
  Tables &tables = job.tables;

  for (int i = 0; i < 2 * count; i++) {
    const int vertical = i % 2;
    const CuvAxis axis = cuv_axis (&params, &placements[i / 2], vertical);

    tables.outputs[vertical] =
        std::max (tables.outputs[vertical], 4 * cuv_div_up (axis.end - axis.begin, 4));
    tables.taps[vertical] =
        std::max (tables.taps[vertical], 4 * cuv_div_up (cuv_taps (params.method, &axis), 4));
    tables.ratio[vertical] = std::max (tables.ratio[vertical], axis.ratio);
  }

  const CuvKey key[] = { { &params.method, sizeof params.method },
    { params.siting, sizeof params.siting }, { &params.source.depth, sizeof params.source.depth },
    { params.target.size, sizeof params.target.size }, { placements, sizeof *placements * count } };
  const size_t size = sizeof (int32_t) * count * (tables.length (0) + tables.length (1));
  tables.data = (int32_t *) CUV_CACHE_OPEN (runner, &state->weights, size, key);
  if (!tables.data || state->weights.valid)
    return tables.data;

  const dim3 grid (
      cuv_div_up (std::max (tables.outputs[0], tables.outputs[1]), WEIGHT_THREADS), 2, count);
  weights_kernel<<<grid, WEIGHT_THREADS, 0, runner->stream>>> (job);
  return state->weights.valid = CUV_LAUNCHED (runner);
}

bool
cuv_resize_cuda (CuvRunner *runner, CuvResizeState *state, const CuvResize *params,
    const CuvPlacement *placements, int count)
{
  const CuvArithmetic arithmetic = cuv_arithmetic (params);
  Job job = { *params, {}, {} };
  const char *method = "halving";

  if (!count)
    return true;
  if (!cuv_count_processors_cuda (runner) ||
      !job.placements.fill (runner, &state->placements, placements, count))
    return false;

  if (launch_halve (runner, job)) {
  } else if (arithmetic == CUV_ARITHMETIC_OPENCV) {
    method = "four samples";
    launch_linear (runner, job);
  } else if (!make_tables (runner, state, placements, job)) {
    return false;
  } else if (arithmetic == CUV_ARITHMETIC_PILLOW && launch_pillow (runner, job)) {
    method = "two passes in tiles";
  } else {
    method = "one output at a time";
    launch_general (runner, job);
  }
  // The planes of a frame may differ, and would take turns in the log.
  if (!params->siting[0].in_halved && !params->siting[1].in_halved)
    cuv_note_method (runner, "resize", method);
  return CUV_LAUNCHED (runner);
}
