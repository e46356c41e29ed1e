// Chooses a kernel, and makes its weights.
#include "resize/job.cuh"

#include <vector>

constexpr int WEIGHT_THREADS = 64;

// blockIdx.y is the axis.
static __global__ void
__launch_bounds__ (WEIGHT_THREADS) weights_kernel (const __grid_constant__ Job job)
{
  const int vertical = blockIdx.y;
  const CuvAxis axis = job.axis (vertical);
  const CuvWeights table = job.tables.of (vertical);
  const int i = axis.begin + blockIdx.x * WEIGHT_THREADS + threadIdx.x;

  if (i == axis.begin)
    job.tables.taps_of (vertical) = cuv_taps (job.params.method, &axis);
  if (i < axis.end)
    cuv_make_weights (&job.params, &axis, vertical, i, i + 1, &table);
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
  tables.entry_length = tables.length (0) + tables.length (1);
  tables.data[0] = (int32_t *) CUV_CACHE_OPEN (
      runner, &state->weights, cuv_with_room (sizeof (int32_t) * count * tables.entry_length), key);
  if (!tables.data[0])
    return false;
  tables.data[1] = tables.data[0] + tables.length (0);
  if (state->weights.valid)
    return true;

  const dim3 grid (
      cuv_div_up (std::max (tables.outputs[0], tables.outputs[1]), WEIGHT_THREADS), 2, count);
  weights_kernel<<<grid, WEIGHT_THREADS, 0, runner->stream>>> (job);
  return state->weights.valid = CUV_LAUNCHED (runner);
}

// Returns the name of the method.
static const char *
launch (CuvRunner *runner, const Job &job)
{
  const CuvResizeMethod method = job.params.method;

  if (job.params.source.depth == 8 &&
      (method == CUV_RESIZE_LINEAR || method == CUV_RESIZE_NEAREST)) {
    launch_linear (runner, job);
    return "four samples";
  }
  if (cuv_arithmetic (&job.params) == CUV_ARITHMETIC_PILLOW && launch_pillow (runner, job))
    return "dot products of bytes";
  launch_general (runner, job);
  return "wide sums";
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

  std::vector<Entry> entries (count);
  for (int i = 0; i < count; i++)
    entries[i] = { placements[i],
      { cuv_pixel_ratio (params, &placements[i], 0),
          cuv_pixel_ratio (params, &placements[i], 1) } };
  if (!cuv_count_processors_cuda (runner) ||
      !job.placements.fill (runner, &state->placements, entries.data (), count))
    return false;

  if (!launch_halve (runner, job)) {
    if (arithmetic != CUV_ARITHMETIC_OPENCV && !make_tables (runner, state, placements, job))
      return false;
    method = launch (runner, job);
  }
  // The planes of a frame may differ, and would take turns in the log.
  if (!params->siting[0].in_halved && !params->siting[1].in_halved)
    cuv_note_method (runner, "resize", method);
  return CUV_LAUNCHED (runner);
}
