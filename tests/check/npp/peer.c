#include "peer.h"

#include <stdio.h>

NppStreamContext context;

bool
peer_check (CuvRunner *runner, NppStatus status, const char *function)
{
  if (status != NPP_SUCCESS)
    snprintf (runner->error, sizeof runner->error, "%s: status %d", function, status);
  return status == NPP_SUCCESS;
}

void *
peer_prepare (CuvRunner *runner, int count)
{
  static float weights[255 * 255];
  struct cudaDeviceProp device;

  if (runner->primed)
    return runner->scratch.data;
  if (!CUV_CHECK (runner, cudaGetDeviceProperties, &device, 0))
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

  void *scratch = cuv_scratch_cuda (runner, PEER_BUFFER_SIZE);
  return scratch &&
          CUV_CHECK (
              runner, cudaMemcpy, scratch, weights, count * sizeof (float), cudaMemcpyHostToDevice)
      ? scratch
      : NULL;
}
