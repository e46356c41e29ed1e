#include "levels/curve.cuh"
#include "levels/levels.h"
#include "relight/chroma.cuh"

// A block takes ACROSS runs in each of DOWN rows, and without frames several times that many rows.
constexpr int ACROSS = 16, DOWN = 16, THREADS = ACROSS * DOWN;

// Deep samples take long to compute. With fewer in a block, other blocks load meanwhile.
static __host__ __device__ constexpr int
steps_for (int bytes)
{
  return bytes == 1 ? 4 : 2;
}

// blockIdx.z is the plane.
struct LevelsJob {
  CuvImage src, dst;
  CuvFormula formula;
  const CuvCurveTables *tables;
};

// The channel of a row's sample. A PERIOD of 4 also serves planes of one channel.
template <int PERIOD>
static __device__ __forceinline__ int
channel_at (const CuvPlane &plane, unsigned x)
{
  return PERIOD == 3 || plane.channels == 4 ? x % PERIOD : blockIdx.z;
}

template <typename Sample, int PERIOD>
static __global__ void
__launch_bounds__ (THREADS) levels_kernel (const __grid_constant__ LevelsJob job)
{
  constexpr int STEPS = steps_for (sizeof (Sample));
  using Run = Samples<Sample>;
  __shared__ StagedTables tables;

  const CuvPlane &src = job.src.plane[blockIdx.z], &dst = job.dst.plane[blockIdx.z];
  const int x = (blockIdx.x * ACROSS + threadIdx.x % ACROSS) * Run::COUNT;
  const int y = blockIdx.y * DOWN * STEPS + threadIdx.x / ACROSS;
  const int rows = x < src.width * src.channels ? src.height - y : 0;

  // The samples are on their way while the block stages the tables.
  Bytes<16> stored[STEPS];
#pragma unroll
  for (int step = 0; step < STEPS; step++)
    if (step * DOWN < rows)
      stored[step] = Run::fetch (src, x, y + step * DOWN);
  tables.stage (job.tables);

  uint32_t starts[PERIOD];
#pragma unroll
  for (int i = 0; i < PERIOD; i++)
    starts[i] = 256 * channel_at<PERIOD> (src, x + i);

#pragma unroll
  for (int step = 0; step < STEPS; step++) {
    if (step * DOWN >= rows)
      break;

    const Run in = Run::decode (src, stored[step]);
    if constexpr (sizeof (Sample) == 1) {
      // One instruction puts the sample in the low byte of its table's start.
      Run::of ([&] (int i) {
        return ((const uint8_t *) tables
                    .bytes)[__byte_perm (in.bytes.word[i / 4], starts[i % PERIOD], 0x7650 + i % 4)];
      }).store (dst, x, y + step * DOWN);
    } else {
      tables.map (job.formula, blockIdx.z, in).store (dst, x, y + step * DOWN);
    }
  }
}

template <typename Sample, int PERIOD>
static __global__ void
__launch_bounds__ (THREADS) levels_with_frames_kernel (const __grid_constant__ LevelsJob job,
    const __grid_constant__ CuvImage darks, const __grid_constant__ CuvImage flats)
{
  using Run = Samples<Sample>;
  __shared__ StagedTables tables;

  const CuvPlane &src = job.src.plane[blockIdx.z];
  const int x = (blockIdx.x * ACROSS + threadIdx.x % ACROSS) * Run::COUNT;
  const int y = blockIdx.y * DOWN + threadIdx.x / ACROSS;

  // Threads outside the plane read its edge, and store nothing.
  Bytes<16> stored[3] = { Run::fetch (src, x, y) };
  if (darks.n_planes)
    stored[1] = Run::fetch (darks.plane[blockIdx.z], x, y);
  if (flats.n_planes)
    stored[2] = Run::fetch (flats.plane[blockIdx.z], x, y);
  tables.stage (job.tables);

  const Run in = Run::decode (src, stored[0]), flat = Run::decode (src, stored[2]);
  const Run dark = darks.n_planes ? Run::decode (src, stored[1])
                                  : Run::of ([&] (int) { return job.formula.black; });
  CuvLine lines[PERIOD];
#pragma unroll
  for (int i = 0; i < PERIOD; i++)
    lines[i] = job.formula.line[min (channel_at<PERIOD> (src, x + i), 2)];

  Run out = tables.results<Run> (job.formula,
      [&] (int i) { return cuv_line_with_frames (&lines[i % PERIOD], in[i], dark[i], flat[i]); });
  if (PERIOD == 4 && src.channels == 4) {
#pragma unroll
    for (int i = 0; i < 4; i++)
      out.bytes.word[i] = with_alpha (out.bytes.word[i], in.bytes.word[i]);
  }
  out.store (job.dst.plane[blockIdx.z], x, y);
}

template <typename Sample>
static __global__ void
__launch_bounds__ (SITES_THREADS) yuv_levels_kernel (const __grid_constant__ YuvFrame frame,
    const __grid_constant__ CuvFormula formula, const CuvCurveTables *device_tables)
{
  using Run = Samples<Sample>;
  __shared__ StagedTables tables;

  const CuvPlane &src = frame.src.plane[0], &dst = frame.dst.plane[0];
  SiteRun<Sample> sites (frame);
  Bytes<16> stored[2];

  if (sites.inside ()) {
    sites.fetch_luma (src, stored);
    sites.fetch_chroma ();
  }
  tables.stage (device_tables);
  if (!sites.inside ())
    return;

  const Run before[2] = { Run::decode (src, stored[0]), Run::decode (src, stored[1]) };
  Run after[2];
  after[0] = after[1] = tables.map (formula, 0, before[0]);
  after[0].store (dst, sites.left, sites.top);
  if (sites.two_rows ()) {
    after[1] = tables.map (formula, 0, before[1]);
    after[1].store (dst, sites.left, sites.top + 1);
  }
  sites.follow (before, after);
}

bool
cuv_levels_cuda (CuvRunner *runner, CuvLevelsState *state, const CuvLevels *params,
    const CuvImage *src, const CuvImage *dst)
{
  const LevelsJob job = { *src, *dst, params->curve.formula,
    cached_table (runner, &state->tables, params->curve.tables, "for new levels") };
  if (!job.tables)
    return false;

  const CuvPlane &plane = src->plane[0];
  const bool deep = plane.bytes == 2, frames = params->dark.n_planes || params->flat.n_planes;
  const dim3 grid (cuv_div_up (cuv_row_bytes (&plane), 16 * ACROSS),
      cuv_div_up (plane.height, frames ? DOWN : DOWN * steps_for (plane.bytes)),
      params->yuv ? 1 : src->n_planes);

  if (frames) {
    const auto kernel = deep  ? levels_with_frames_kernel<uint16_t, 1>
        : plane.channels == 3 ? levels_with_frames_kernel<uint8_t, 3>
                              : levels_with_frames_kernel<uint8_t, 4>;
    kernel<<<grid, THREADS, 0, runner->stream>>> (job, params->dark, params->flat);
    return CUV_LAUNCHED (runner) &&
        (!params->yuv || cuv_chroma_cuda (runner, &params->sites, src, dst));
  }
  if (params->yuv) {
    const YuvFrame frame = { *src, *dst, params->sites };
    const auto kernel = deep ? yuv_levels_kernel<uint16_t> : yuv_levels_kernel<uint8_t>;
    kernel<<<frame.grid (), SITES_THREADS, 0, runner->stream>>> (frame, job.formula, job.tables);
  } else {
    const auto kernel = deep  ? levels_kernel<uint16_t, 1>
        : plane.channels == 3 ? levels_kernel<uint8_t, 3>
                              : levels_kernel<uint8_t, 4>;
    kernel<<<grid, THREADS, 0, runner->stream>>> (job);
  }
  return CUV_LAUNCHED (runner);
}
