// Any window and rank of deeper samples, whose histograms would not fit. The result is settled one
// bit at a time, from the top, by counting the remaining candidates that have that bit clear.
//
// A channel is first cut into patches of 8x4 pixels, with one word for each bit, so that a
// population count weighs 32 samples. A warp's lanes are the pixels of one patch. They all read the
// same words, and differ in the masks that say which of those samples are in their windows.
#include "median/methods.cuh"

#include <type_traits>
#include <vector>

constexpr int PATCH_WIDTH = 8, PATCH_HEIGHT = 4, BITS = 16;
// A warp keeps the candidates of some patches in registers, and larger windows take several warps.
// Two blocks must fit a multiprocessor, so that one counts while the other waits.
constexpr int USUAL_PATCHES = 20, USUAL_WARPS = 8, MOST_PATCHES = 36, MOST_WARPS = 16;

struct alignas (16) Patch {
  uint32_t bit[BITS];
};

// One of the patches that the windows of a patch's pixels touch.
struct Neighbour {
  uint32_t mask[32];
  int offset;
};

// The patches start a radius above and left of the plane, so a window starts at its pixel's place.
static __global__ void
cut_kernel (const __grid_constant__ CuvPlane src, int radius, Patch *patches, int across)
{
  const int column = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
  const int x = column * PATCH_WIDTH + lane % PATCH_WIDTH - radius;
  const int y = blockIdx.y * PATCH_HEIGHT + lane / PATCH_WIDTH - radius;
  const int value = cuv_load (
      &src, cuv_row (&src, cuv_clamp (y, 0, src.height - 1)), cuv_clamp (x, 0, src.width - 1));
  uint32_t word = 0;

#pragma unroll
  for (int bit = 0; bit < BITS; bit++) {
    const uint32_t set = __ballot_sync (~0u, value & 1 << bit);
    word = lane == bit ? set : word;
  }
  if (lane < BITS && column < across)
    patches[blockIdx.y * across + column].bit[lane] = word;
}

// One bit of N patches.
template <int N>
struct alignas (N % 4 ? 8 : 16) Words {
  uint32_t patch[N];
};

// threadIdx.y shares out the neighbours, N each, and threadIdx.z the patches of output.
template <int N>
static __global__ void __launch_bounds__ (32 * (N == MOST_PATCHES ? MOST_WARPS : USUAL_WARPS), 2)
    select_kernel (const __grid_constant__ CuvPlane dst, const Patch *__restrict__ patches,
        int across, const Neighbour *__restrict__ neighbours, int rank)
{
  extern __shared__ uint4 shared[];
  const int lane = threadIdx.x, warp = threadIdx.z * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.z + threadIdx.z;
  Words<N> *const words = (Words<N> *) shared + warp * BITS;
  int *const totals = (int *) ((Words<N> *) shared + blockDim.y * blockDim.z * BITS) +
      threadIdx.z * BITS * 32 + lane;
  const bool shares = N == MOST_PATCHES || blockDim.y > 1;
  uint32_t candidates[N];

  neighbours += threadIdx.y * N;
  patches += blockIdx.y * across + min (column, (dst.width - 1) / PATCH_WIDTH);
#pragma unroll
  for (int i = 0; i < N; i++)
    candidates[i] = neighbours[i].mask[lane];
#pragma unroll
  for (int pair = 0; pair < N / 2; pair++) {
    const int i = 2 * pair + lane / BITS;
    words[lane % BITS].patch[i] = patches[neighbours[i].offset].bit[lane % BITS];
  }
  for (int bit = threadIdx.y; shares && bit < BITS; bit += blockDim.y)
    totals[32 * bit] = 0;
  __syncthreads ();

  int result = 0;
#pragma unroll 1
  for (int bit = dst.depth - 1; bit >= 0; bit--) {
    // The most patches leave no registers for a copy.
    const std::conditional_t<N == MOST_PATCHES, const Words<N> &, Words<N>> set = words[bit];
    int clear = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
      clear += __popc (candidates[i] & ~set.patch[i]);
    if (shares) {
      atomicAdd (&totals[32 * bit], clear);
      __syncthreads ();
      clear = totals[32 * bit];
    }

    const bool one = rank >= clear;
    const uint32_t keep_clear = one ? 0 : ~0u;
    rank -= one ? clear : 0;
    result = 2 * result + one;
#pragma unroll
    for (int i = 0; i < N; i++)
      candidates[i] &= set.patch[i] ^ keep_clear;
  }

  const int x = column * PATCH_WIDTH + lane % PATCH_WIDTH;
  const int y = blockIdx.y * PATCH_HEIGHT + lane / PATCH_WIDTH;
  if (threadIdx.y == 0 && x < dst.width && y < dst.height)
    ((uint16_t *) cuv_row (&dst, y))[x * dst.channels] = result << dst.shift;
}

static int
patches_over (int pixels, int patch_side, int radius)
{
  return cuv_div_up (pixels, patch_side) + cuv_div_up (2 * radius, patch_side);
}

// Calls visit (i, j) for the neighbours that some window touches.
template <typename Visit>
static void
for_each_neighbour (const CuvWindow &window, Visit visit)
{
  // The least between a window's centre and one of a neighbour's samples.
  auto distance = [&] (int index, int side) {
    return max (abs (index * side - window.radius) - side + 1, 0);
  };

  for (int j = 0; j < patches_over (1, PATCH_HEIGHT, window.radius); j++)
    for (int i = 0; i < patches_over (1, PATCH_WIDTH, window.radius); i++)
      if (distance (i, PATCH_WIDTH) <= window.reach[distance (j, PATCH_HEIGHT)])
        visit (i, j);
}

// Has room for `room` of them. The spare ones are zeros, and so have no candidates.
static const Neighbour *
upload_neighbours (
    CuvRunner *runner, CuvCache *cache, const CuvWindow &window, int across, int room)
{
  const CuvKey key[] = { { &across, sizeof across },
    { window.reach, (window.radius + 1) * sizeof (int) } };
  auto *device = (Neighbour *) CUV_CACHE_OPEN (runner, cache, room * sizeof (Neighbour), key);
  if (!device || cache->valid)
    return device;

  std::vector<Neighbour> neighbours;

  for_each_neighbour (window, [&] (int i, int j) {
    Neighbour neighbour = { {}, j * across + i };
    for (int lane = 0; lane < 32; lane++) {
      for (int at = 0; at < 32; at++) {
        const int dx = i * PATCH_WIDTH + at % PATCH_WIDTH - lane % PATCH_WIDTH - window.radius;
        const int dy = j * PATCH_HEIGHT + at / PATCH_WIDTH - lane / PATCH_WIDTH - window.radius;
        if (abs (dy) <= window.radius && abs (dx) <= window.reach[abs (dy)])
          neighbour.mask[lane] |= 1u << at;
      }
    }
    neighbours.push_back (neighbour);
  });
  cache->valid = cuv_upload (runner, device, neighbours.data (),
      neighbours.size () * sizeof (Neighbour), "for a new window");
  return cache->valid ? device : nullptr;
}

template <int N>
static bool
filter_channels (
    CuvRunner *runner, const CuvWindow &window, const Frame &frame, CuvCache *cache, int warps)
{
  const CuvPlane &first = frame.src.plane[0];
  const int across = patches_over (first.width, PATCH_WIDTH, window.radius);
  const size_t n_patches = across * patches_over (first.height, PATCH_HEIGHT, window.radius);
  const Neighbour *neighbours = upload_neighbours (runner, cache, window, across, warps * N);
  auto *patches = (Patch *) cuv_scratch (runner, n_patches * sizeof (Patch));
  if (!neighbours || !patches || !pass_chroma (runner, frame))
    return false;

  const dim3 block (32, warps, max (1, USUAL_WARPS / warps));
  const int shared = block.z * BITS * (warps * N + 32) * sizeof (uint32_t);
  for (int i = 0; i < cuv_filtered_planes (frame.chroma, &frame.src); i++) {
    const CuvPlane &plane = frame.src.plane[i];
    const dim3 inputs (cuv_div_up (patches_over (plane.width, PATCH_WIDTH, window.radius), 16),
        patches_over (plane.height, PATCH_HEIGHT, window.radius));
    const dim3 outputs (
        cuv_div_up (plane.width, PATCH_WIDTH * block.z), cuv_div_up (plane.height, PATCH_HEIGHT));

    for (int c = 0; c < plane.channels; c++) {
      cut_kernel<<<inputs, dim3 (32, 16), 0, runner->stream>>> (
          cuv_channel (plane, c), window.radius, patches, across);
      if (!CUV_LAUNCHED (runner))
        return false;
      select_kernel<N><<<outputs, block, shared, runner->stream>>> (
          cuv_channel (frame.dst.plane[i], c), patches, across, neighbours, window.rank);
      if (!CUV_LAUNCHED (runner))
        return false;
    }
  }
  return true;
}

bool
median_bitwise (CuvRunner *runner, const CuvWindow &window, const Frame &frame, CuvCache *cache)
{
  int count = 0;
  for_each_neighbour (window, [&] (int, int) { count++; });

  if (count > USUAL_WARPS * USUAL_PATCHES)
    return filter_channels<MOST_PATCHES> (
        runner, window, frame, cache, cuv_div_up (count, MOST_PATCHES));

  const int warps = cuv_div_up (count, USUAL_PATCHES), each = cuv_div_up (count, warps);
  const auto filter = each <= 4 ? filter_channels<4>
      : each <= 6               ? filter_channels<6>
      : each <= 12              ? filter_channels<12>
      : each <= 16              ? filter_channels<16>
                                : filter_channels<USUAL_PATCHES>;
  return filter (runner, window, frame, cache, warps);
}
