#include "levels/colormap.h"
#include "levels/curve.cuh"

// A thread takes PIXELS pixels in each of two rows.
constexpr int PIXELS = 8, ACROSS = 32, DOWN = 8, THREADS = ACROSS * DOWN;

struct ColormapJob {
  CuvPlane src;
  CuvImage dst;
  CuvFormula formula;
  const CuvCurveTables *tables;
  const CuvPalette *palette;
  bool yuv;
  int x, y;
  uint32_t outside;
};

using Eight = Samples<uint8_t, PIXELS>;

// Writes CHANNELS bytes of each colour, from byte `first` on.
template <int CHANNELS>
static __device__ __forceinline__ void
put (const CuvPlane &plane, int x, int y, const uint32_t (&colors)[PIXELS], int first = 0)
{
  using Run = Samples<uint8_t, CHANNELS == 4 ? 16 : 8>;

#pragma unroll
  for (int start = 0; start < CHANNELS * PIXELS; start += Run::COUNT)
    Run::of ([&] (int i) {
      return colors[(start + i) / CHANNELS] >> 8 * (first + (start + i) % CHANNELS);
    }).store (plane, CHANNELS * x + start, y);
}

static __device__ __forceinline__ void
put_chroma (const CuvImage &dst, int x, int y, const uint32_t (&colors)[2][PIXELS])
{
  uint32_t means[PIXELS / 2];

#pragma unroll
  for (int i = 0; i < PIXELS; i += 2)
    means[i / 2] =
        cuv_mean_chroma (cuv_spread_chroma (colors[0][i]) + cuv_spread_chroma (colors[0][i + 1]) +
            cuv_spread_chroma (colors[1][i]) + cuv_spread_chroma (colors[1][i + 1]));
  if (dst.n_planes == 2) {
    Eight::of ([&] (int i) { return means[i / 2] >> i % 2 * 8; }).store (dst.plane[1], x, y / 2);
    return;
  }
#pragma unroll
  for (int c = 0; c < 2; c++)
    Samples<uint8_t, 4>::of ([&] (int i) {
      return means[i] >> c * 8;
    }).store (dst.plane[1 + c], x / 2, y / 2);
}

template <typename Sample>
static __global__ void
__launch_bounds__ (THREADS) colormap_kernel (const __grid_constant__ ColormapJob job)
{
  using Run = Samples<Sample, PIXELS * sizeof (Sample)>;
  __shared__ StagedTables tables;
  __shared__ uint32_t palette[THREADS];
  static_assert (sizeof palette == sizeof (CuvPalette));

  const CuvPlane *dst = job.dst.plane;
  const int x = (blockIdx.x * ACROSS + threadIdx.x % ACROSS) * PIXELS;
  const int y = (blockIdx.y * DOWN + threadIdx.x / ACROSS) * 2;
  const int left = x - job.x, top = y - job.y;

  const decltype (Run::bytes) stored[2] = { Run::fetch (job.src, left, top),
    Run::fetch (job.src, left, top + 1) };
  palette[threadIdx.x] = job.palette->colors[threadIdx.x];
  tables.stage (job.tables);
  if (x >= dst->width || y >= dst->height)
    return;

  uint32_t colors[2][PIXELS];
#pragma unroll
  for (int row = 0; row < 2; row++) {
    const Run indices = tables.map (job.formula, 0, Run::decode (job.src, stored[row]));
    // Past the output's edge its last pixel counts. If that is the source's, fetch has repeated it.
    const bool covered = (unsigned) (min (y + row, dst->height - 1) - job.y) < job.src.height;
#pragma unroll
    for (int i = 0; i < PIXELS; i++)
      colors[row][i] = covered && (unsigned) (min (x + i, dst->width - 1) - job.x) < job.src.width
          ? palette[indices[i]]
          : job.outside;

    if (dst->channels == 4) {
      put<4> (*dst, x, y + row, colors[row]);
    } else if (dst->channels == 3) {
      put<3> (*dst, x, y + row, colors[row]);
    } else {
#pragma unroll 1
      for (int plane = 0; plane < (job.yuv ? 1 : 3); plane++)
        put<1> (dst[plane], x, y + row, colors[row], plane);
    }
  }
  if (job.yuv)
    put_chroma (job.dst, x, y, colors);
}

bool
cuv_colormap_cuda (CuvRunner *runner, CuvColormapState *state, const CuvColormap *params,
    const CuvPlane *src, const CuvImage *dst)
{
  const auto *tables =
      cached_table (runner, &state->tables, params->curve.tables, "for new levels");
  const auto *palette = tables
      ? cached_table (runner, &state->palette, params->palette, "for a new colour map")
      : nullptr;
  if (!palette)
    return false;

  const auto kernel = src->bytes == 1 ? colormap_kernel<uint8_t> : colormap_kernel<uint16_t>;
  const dim3 grid (cuv_div_up (dst->plane[0].width, ACROSS * PIXELS),
      cuv_div_up (dst->plane[0].height, 2 * DOWN));
  kernel<<<grid, THREADS, 0, runner->stream>>> ({ *src, *dst, params->curve.formula, tables,
      palette, params->yuv, params->x, params->y, params->outside });
  return CUV_LAUNCHED (runner);
}
