// One launch copies and paints. A block holds its tile in shared memory, finds the bands that touch
// it, and paints them one after the other with all its threads. Most tiles have none.
#include "core/list.cuh"
#include "core/tile.cuh"
#include "paint/layer.h"

constexpr int WIDTH = 128, HEIGHT = 32, THREADS = WIDTH / 16 * HEIGHT, WARPS = THREADS / 32;
constexpr int BATCH = THREADS / CUV_BANDS;
constexpr size_t MIN_SPRITE_BYTES = 8 << 20;
// With six blocks on each multiprocessor, a large GPU runs all tiles of a 1080p frame at once.
#if __CUDA_ARCH__ >= 800
constexpr int RESIDENT = 6;
#else
constexpr int RESIDENT = 4;
#endif

using Layers = List<CuvLayer, 128>;
static_assert (sizeof (Frame) + sizeof (CuvCanvas) + sizeof (Layers) + sizeof (void *) <= 4096);

// Each thread keeps to one column. Columns count the samples of all channels.
template <CuvLayerKind KIND, bool HALVED>
static __device__ __forceinline__ void
paint_columns (const CuvCanvas &canvas, const CuvPlane &plane, CuvSampling sampling,
    const CuvLayer &shared_layer, const uint8_t *sprites, CuvEdges edges, uint8_t *tile)
{
  const int bits = 32 - __clz (edges.right - edges.left - 1);
  const int column = edges.left + (threadIdx.x & ((1 << bits) - 1));
  const int x = plane.channels == 3 ? column / 3 : column >> (plane.channels / 2);
  const int channel = column - x * plane.channels;

  if (column >= edges.right || channel == 3)
    return;

  // As constants, these take all branches out of the loop.
  CuvLayer layer = shared_layer;
  layer.kind = KIND;
  sampling.across = HALVED;
  sampling.down &= HALVED;

  const int c = cuv_component (&canvas, blockIdx.z, channel), step = THREADS >> bits;
  const CuvBrush brush = { &layer, sprites, &canvas.from_rgb, c, shared_layer.color[c] };
  int y = edges.top + (threadIdx.x >> bits);
  uint8_t *sample = tile + y % unsigned (HEIGHT) * WIDTH + column * plane.bytes % unsigned (WIDTH);

  auto paint = [&] (CuvPlane format) {
#pragma unroll 1
    for (; y < edges.bottom; y += step, sample += step * WIDTH)
      cuv_store (&format, sample, 0,
          cuv_paint_sample (&brush, sampling, x, y, cuv_load (&format, sample, 0)));
  };
  if (plane.bytes == 1)
    paint ({ nullptr, 0, 0, 0, 1, 1, 8, 0 });
  else
    paint ({ nullptr, 0, 0, 0, 1, 2, plane.depth, plane.shift });
}

template <bool HALVED, typename... Arguments>
static __device__ __forceinline__ void
paint_band (int kind, const Arguments &...arguments)
{
  if (kind == CUV_LAYER_OUTLINE)
    paint_columns<CUV_LAYER_OUTLINE, HALVED> (arguments...);
  else if (kind == CUV_LAYER_MASK)
    paint_columns<CUV_LAYER_MASK, HALVED> (arguments...);
  else
    paint_columns<CUV_LAYER_PICTURE, HALVED> (arguments...);
}

static __global__ void
__launch_bounds__ (THREADS, RESIDENT)
    paint_kernel (const __grid_constant__ Frame frame, const __grid_constant__ CuvCanvas canvas,
        const __grid_constant__ Layers layers, const uint8_t *__restrict__ sprites)
{
  __shared__ Bytes<16> tile[THREADS];
  __shared__ CuvLayer batch[BATCH];
  __shared__ CuvEdges bands[THREADS];
  __shared__ unsigned touching[WARPS];

  const CuvPlane &src = frame.src.plane[blockIdx.z];
  const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT, row_bytes = cuv_row_bytes (&src);
  if (left >= row_bytes || top >= src.height)
    return;

  const int x = left + threadIdx.x % (WIDTH / 16) * 16, y = top + threadIdx.x / (WIDTH / 16);
  const bool inside = x < row_bytes && y < src.height;
  const CuvSampling sampling = cuv_sampling (&canvas, &frame.src, blockIdx.z);
  // It stays in registers at first, so that the search does not wait for it.
  Bytes<16> run = inside ? load_bytes<16> (cuv_row (&src, y) + x, row_bytes - x) : Bytes<16>{};

  for (int first = 0; first < layers.count; first += BATCH) {
    const int index = first + threadIdx.x / CUV_BANDS;
    bool touches = false;

    if (index < layers.count) {
      const CuvLayer layer = layers[index];
      const CuvEdges band = cuv_band (&layer, sampling, threadIdx.x % CUV_BANDS);
      const int wide = src.bytes - 1;
      const CuvEdges cut = { max (band.left * src.channels, left >> wide), max (band.top, top),
        min (band.right * src.channels, (left + WIDTH) >> wide), min (band.bottom, top + HEIGHT) };

      touches = cut.left < cut.right && cut.top < cut.bottom;
      bands[threadIdx.x] = cut;
      if (threadIdx.x % CUV_BANDS == 0)
        batch[threadIdx.x / CUV_BANDS] = layer;
    }
    const unsigned ballot = __ballot_sync (~0u, touches);
    if (threadIdx.x % 32 == 0)
      touching[threadIdx.x / 32] = ballot;
    if (!__syncthreads_or (touches))
      continue;

    const unsigned touched =
        __ballot_sync (~0u, threadIdx.x % 32 < WARPS && touching[threadIdx.x % WARPS]);
    tile[threadIdx.x] = run;
#pragma unroll 1
    for (unsigned warps = touched; warps; warps &= warps - 1)
      for (unsigned warp = __ffs (warps) - 1, rest = touching[warp]; rest; rest &= rest - 1) {
        const int i = 32 * warp + __ffs (rest) - 1;
        const CuvLayer &layer = batch[i / CUV_BANDS];

        __syncthreads ();
        if (sampling.across)
          paint_band<true> (
              layer.kind, canvas, src, sampling, layer, sprites, bands[i], (uint8_t *) tile);
        else
          paint_band<false> (
              layer.kind, canvas, src, sampling, layer, sprites, bands[i], (uint8_t *) tile);
      }
    __syncthreads ();
    run = tile[threadIdx.x];
  }

  if (inside)
    store_bytes (cuv_row (&frame.dst.plane[blockIdx.z], y) + x, run, row_bytes - x);
}

// Uploads what the GPU lacks. From pageable memory that needs no wait.
static bool
update_sprites (CuvRunner *runner, CuvBuffer *buffer, const CuvPaint *params, uint8_t **sprites)
{
  const size_t kept = params->size <= cuv_buffer_size (runner, buffer) ? params->unchanged : 0;
  size_t capacity = MIN_SPRITE_BYTES;

  while (capacity < params->size)
    capacity *= 2;
  *sprites = (uint8_t *) cuv_reserve (runner, buffer, capacity);
  if (!*sprites || kept == params->size)
    return *sprites != nullptr;

  cuv_note_transfer (runner, true, params->size - kept, "for new labels or overlays");
  return CUV_CHECK (runner, cudaMemcpyAsync, *sprites + kept, params->sprites + kept,
      params->size - kept, cudaMemcpyHostToDevice, runner->stream);
}

bool
cuv_paint_cuda (CuvRunner *runner, CuvPaintState *state, const CuvPaint *params,
    const CuvImage *src, const CuvImage *dst)
{
  uint8_t *sprites = nullptr;
  Layers layers;

  if ((params->size && !update_sprites (runner, &state->sprites, params, &sprites)) ||
      !layers.fill (runner, &state->layers, params->layers, params->n_layers))
    return false;
  paint_kernel<<<tile_grid (src, HEIGHT, WIDTH), THREADS, 0, runner->stream>>> (
      { *src, *dst, CUV_CHROMA_KEEP }, params->canvas, layers, sprites);
  return CUV_LAUNCHED (runner);
}
