// Uploads the matrices, and launches a kernel for them.
#include "convolve/band_tile.cuh"

#include <vector>

static const uint4 *
upload_bands (CuvRunner *runner, CuvCache *cache, const CuvConvolve *params, const CuvBands &plan)
{
  const int layout[] = { plan.kind };
  const size_t size = plan.pairs * sizeof (CuvChunkPair);
  void *device = cuv_convolve_open_cache (runner, cache, size, params, { layout, sizeof layout });
  if (!device || cache->valid)
    return (const uint4 *) device;

  std::vector<CuvChunkPair> pairs (plan.pairs);
  cuv_make_bands (params, &plan, pairs.data ());
  return send_weights (runner, cache, device, pairs.data (), size) ? (const uint4 *) device
                                                                   : nullptr;
}

bool
convolve_bands (CuvRunner *runner, CuvCache *weights, const CuvConvolve *params, const Frame &frame,
    const CuvBands &plan)
{
  const CuvPlane &plane = widest_pixels (frame);
  const bool separable = plan.kind == CUV_BANDS_SEPARABLE;
  // The kernels put a sample's bits at the top of its bytes. Sums lose a byte at the end, and those
  // of a separable kernel the two lowest products' bytes and a sample's length on the way.
  const int up = 8 * plane.bytes - plane.depth - plane.shift;
  const double factor = separable ? ldexp (plan.scale[0] * plan.scale[1], up - 24 - 8 * plane.bytes)
                                  : ldexp (plan.scale[0], up - 8);
  const BandJob job = { frame, plan, Footprint (params), Finish (params, plane, factor),
    upload_bands (runner, weights, params, plan), (float) ldexp (params->middle * factor, -up) };
  BandKernel *kernel = separable     ? find_separable_bands (plane, plan.chunks)
      : plan.kind == CUV_BANDS_SMALL ? find_small_bands (plane, plan.pairs)
                                     : find_dense_bands (plane);
  dim3 grid (1, cuv_div_up (frame.src.plane[0].height, plan.bands * CUV_BAND),
      cuv_filtered_planes (frame.chroma, &frame.src));

  for (const CuvPlane *each = frame.src.plane; each < frame.src.plane + grid.z; each++)
    grid.x = max ((int) grid.x,
        cuv_div_up (cuv_row_bytes (each), cuv_band_tile_width (&plan, cuv_pixel_bytes (each))));
  if (!job.pairs || !pass_chroma (runner, frame) ||
      !allow_shared (runner, kernel, plan.shared_bytes))
    return false;

  // Two bands of three channels would leave two of four warps idle for half of the time.
  const int warps =
      separable && plan.chunks > 3 && plan.bands == 2 && cuv_color_channels (&plane) == 3
      ? MOST_BAND_WARPS
      : BAND_WARPS;
  return launch_chained (runner, kernel, grid, 32 * warps, plan.shared_bytes, job);
}
