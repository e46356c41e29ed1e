/* NPP's counterparts of our operations, for the benchmark. params points to a window size. */
#include <cuda_runtime_api.h>
#include <nppi.h>
#include <stdio.h>

#include "core/runner.h"

#define PEER(name)                                                                      \
  __attribute__ ((visibility ("default"))) bool name (                                  \
      CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst); \
  bool name (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)

#define DATA_AND_PITCH(plane) (plane).data, (int) (plane).pitch
#define NPP(runner, function, ...) check_npp (runner, function (__VA_ARGS__), #function)

static const NppiPoint origin;
static NppStreamContext context;

static bool
check_npp (CuvRunner *runner, NppStatus status, const char *function)
{
  if (status != NPP_SUCCESS)
    snprintf (runner->error, sizeof runner->error, "%s: status %d", function, status);
  return status == NPP_SUCCESS;
}

/* The first call of a row, which is not timed, describes the stream and fills the scratch memory
 * with `count` equal weights. Returns that memory, which also serves as NPP's buffer. */
static void *
prepare (CuvRunner *runner, int count)
{
  enum {
    MOST_WEIGHTS = 31 * 31,
    BUFFER_SIZE = 64 << 20
  };
  struct cudaDeviceProp device;
  float weights[MOST_WEIGHTS];

  if (runner->primed)
    return runner->scratch.data;
  if (count > MOST_WEIGHTS || !CUV_CHECK (runner, cudaGetDeviceProperties, &device, 0))
    return NULL;
  context = (NppStreamContext){
    .hStream = runner->stream,
    .nMultiProcessorCount = device.multiProcessorCount,
    .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
    .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
    .nSharedMemPerBlock = device.sharedMemPerBlock,
    .nCudaDevAttrComputeCapabilityMajor = device.major,
    .nCudaDevAttrComputeCapabilityMinor = device.minor,
  };
  for (int i = 0; i < count; i++)
    weights[i] = 1.0f / (float) count;

  void *scratch = cuv_scratch_cuda (runner, BUFFER_SIZE);
  return scratch &&
          CUV_CHECK (
              runner, cudaMemcpy, scratch, weights, count * sizeof (float), cudaMemcpyHostToDevice)
      ? scratch
      : NULL;
}

static NppiSize
size_of (const CuvImage *image)
{
  return (NppiSize){ image->plane[0].width, image->plane[0].height };
}

PEER (nv12_to_rgb)
{
  const Npp8u *const planes[] = { src->plane[0].data, src->plane[1].data };

  return prepare (runner, 0) &&
      NPP (runner, nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx, planes, (int) src->plane[0].pitch,
          DATA_AND_PITCH (dst->plane[0]), size_of (src), context);
}

/* NPP's median has no border, so it filters only the pixels whose window is inside the frame. */
PEER (median)
{
  const int size = *(const int *) params;
  const NppiSize window = { size, size },
                 inside = { size_of (src).width - size + 1, size_of (src).height - size + 1 };
  Npp8u *buffer = prepare (runner, 0);

  return buffer &&
      NPP (runner, nppiFilterMedian_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
          DATA_AND_PITCH (dst->plane[0]), inside, window, origin, buffer, context);
}

PEER (convolve)
{
  const int size = *(const int *) params;
  const NppiSize window = { size, size };
  const NppiPoint anchor = { size / 2, size / 2 };
  const Npp32f *weights = prepare (runner, size * size);

  return weights &&
      NPP (runner, nppiFilterBorder32f_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          origin, DATA_AND_PITCH (dst->plane[0]), size_of (src), weights, window, anchor,
          NPP_BORDER_REPLICATE, context);
}

PEER (gaussian)
{
  const int size = *(const int *) params;
  const Npp32f *weights = prepare (runner, size);

  return weights &&
      NPP (runner, nppiFilterGaussAdvancedBorder_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]),
          size_of (src), origin, DATA_AND_PITCH (dst->plane[0]), size_of (src), size, weights,
          NPP_BORDER_REPLICATE, context);
}

/* The results stay on the device, in the destination frame. */
PEER (stats)
{
  struct {
    Npp64f mean, stddev;
    NppiPoint min_at, max_at;
    Npp32s histogram[256];
    Npp8u min, max;
  } *results = (void *) dst->plane[0].data;
  Npp8u *buffer = prepare (runner, 0);

  return buffer &&
      NPP (runner, nppiMean_StdDev_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          buffer, &results->mean, &results->stddev, context) &&
      NPP (runner, nppiMinMaxIndx_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          &results->min, &results->max, &results->min_at, &results->max_at, buffer, context) &&
      NPP (runner, nppiHistogramEven_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          results->histogram, 257, 0, 256, buffer, context);
}
