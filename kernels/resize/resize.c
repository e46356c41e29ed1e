/* In strips of columns, so that the rows between the two passes take little memory. Each of those
 * is made once, and kept in a ring until no output needs it. */
#include "resize/weights.h"

#define STRIP 256

typedef struct {
  CuvAxis axis;
  int taps;
  CuvWeights table;
} Pass;

typedef struct {
  const CuvResize *params;
  Pass across, down;
  int *line; /* Pixels of the source. */
  int *ring; /* down.taps rows of a strip. */
} Work;

static Pass
plan_pass (const CuvResize *params, const CuvPlacement *placement, int vertical)
{
  const CuvAxis axis = cuv_axis (params, placement, vertical);

  return (Pass){ axis, cuv_taps (params->method, &axis), { .outputs = axis.end - axis.begin } };
}

static size_t
table_length (const Pass *pass)
{
  return (size_t) pass->table.outputs * (1 + 4 * cuv_div_up (pass->taps, 4));
}

static void
make_table (const CuvResize *params, Pass *pass, int vertical, int32_t *memory)
{
  pass->table.first = memory;
  pass->table.weights = memory + pass->table.outputs;
  cuv_make_weights (params, &pass->axis, vertical, pass->axis.begin, pass->axis.end, &pass->table);
}

static int
sample_of (const Pass *pass, int output, int tap)
{
  return cuv_clamp (pass->table.first[output] + tap, 0, pass->axis.size - 1);
}

static int *
ring_row (const Work *work, int row)
{
  return work->ring + (size_t) (row % work->down.taps) * STRIP * work->params->source.channels;
}

static void
filter_row (const Work *work, int row, int left, int right)
{
  const CuvSource *source = &work->params->source;
  const CuvArithmetic arithmetic = cuv_arithmetic (work->params);
  const Pass *pass = &work->across;
  const int channels = source->channels;
  int *out = ring_row (work, row), loaded = 0;

  for (int i = left; i < right; i++) {
    int64_t sums[CUV_MAX_CHANNELS] = { 0 };

    for (int tap = 0; tap < pass->taps; tap++) {
      const int x = sample_of (pass, i, tap), weight = *cuv_weight (&pass->table, i, tap);
      int *pixel = work->line + x * channels;

      if (x >= loaded) {
        cuv_source_pixel (
            source, channels, pass->axis.origin + x, work->down.axis.origin + row, pixel);
        loaded = x + 1;
      }
      for (int c = 0; c < channels; c++)
        sums[c] += (int64_t) weight * pixel[c];
    }
    for (int c = 0; c < channels; c++)
      *out++ = cuv_round_across (arithmetic, sums[c]);
  }
}

static void
resize_strip (const Work *work, int entry, int left, int right)
{
  const CuvResize *params = work->params;
  const CuvArithmetic arithmetic = cuv_arithmetic (params);
  const Pass *pass = &work->down;
  const int channels = params->source.channels, depth = params->source.depth;
  int made = 0;

  for (int j = 0; j < pass->table.outputs; j++) {
    int64_t sums[STRIP * CUV_MAX_CHANNELS] = { 0 };

    for (int tap = 0; tap < pass->taps; tap++) {
      const int row = sample_of (pass, j, tap), weight = *cuv_weight (&pass->table, j, tap);
      const int *across = ring_row (work, row);

      if (row >= made) {
        filter_row (work, row, left, right);
        made = row + 1;
      }
      for (int i = 0; i < (right - left) * channels; i++)
        sums[i] += cuv_weigh_down (arithmetic, weight, across[i]);
    }
    for (int i = left; i < right; i++) {
      uint8_t *pixel = cuv_target_pixel (
          &params->target, entry, work->across.axis.begin + i, pass->axis.begin + j);

      for (int c = 0; c < channels; c++)
        cuv_target_store (&params->target, depth, pixel, c,
            cuv_round_down (arithmetic, depth, sums[(i - left) * channels + c]));
    }
  }
}

static void
fill_around (const Work *work, int entry)
{
  const CuvTarget *target = &work->params->target;
  const CuvAxis *across = &work->across.axis, *down = &work->down.axis;

  for (int y = 0; y < target->size[1]; y++)
    for (int x = 0; x < target->size[0]; x++)
      if (x < across->begin || x >= across->end || y < down->begin || y >= down->end)
        for (int c = 0; c < work->params->source.channels; c++)
          cuv_target_store (target, work->params->source.depth,
              cuv_target_pixel (target, entry, x, y), c, target->fill[c]);
}

bool
cuv_resize_c (CuvRunner *runner, CuvResizeState *state, const CuvResize *params,
    const CuvPlacement *placements, int count)
{
  const size_t channels = params->source.channels;

  for (int entry = 0; entry < count; entry++) {
    Work work = { .params = params,
      .across = plan_pass (params, &placements[entry], 0),
      .down = plan_pass (params, &placements[entry], 1) };
    const size_t tables = table_length (&work.across) + table_length (&work.down),
                 line = channels * work.across.axis.size, ring = channels * STRIP * work.down.taps;
    int32_t *memory = cuv_scratch (runner, sizeof *memory * (tables + line + ring));
    const int columns = work.across.table.outputs;

    if (!memory)
      return false;
    make_table (params, &work.across, 0, memory);
    make_table (params, &work.down, 1, memory + table_length (&work.across));
    work.line = memory + tables;
    work.ring = work.line + line;
    fill_around (&work, entry);
    for (int left = 0; left < columns; left += STRIP)
      resize_strip (&work, entry, left, cuv_clamp (left + STRIP, 0, columns));
  }
  return true;
}
