#include "peer.h"

NppStreamContext context;

bool
peer_check (CuvRunner *runner, NppStatus status, const char *function)
{
  return status == NPP_SUCCESS || cuv_fail (runner, "%s: status %d", function, status);
}

bool
peer_to_host (CuvRunner *runner, const void *result, size_t size)
{
  void *host = cuv_readback_cuda (runner, size);

  return host &&
      CUV_CHECK (
          runner, cudaMemcpyAsync, host, result, size, cudaMemcpyDeviceToHost, runner->stream) &&
      CUV_CHECK (runner, cudaStreamSynchronize, runner->stream);
}

static bool
describe_stream (CuvRunner *runner)
{
  struct cudaDeviceProp device;

  if (!CUV_CHECK (runner, cudaGetDeviceProperties, &device, 0))
    return false;
  context = (NppStreamContext){
    .hStream = runner->stream,
    .nMultiProcessorCount = device.multiProcessorCount,
    .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
    .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
    .nSharedMemPerBlock = device.sharedMemPerBlock,
    .nCudaDevAttrComputeCapabilityMajor = device.major,
    .nCudaDevAttrComputeCapabilityMinor = device.minor,
  };
  return true;
}

void *
peer_prepare (CuvRunner *runner, int count)
{
  static float weights[255 * 255];
  static CuvCache cache;
  const CuvKey key[] = { { &count, sizeof count } };
  void *memory = CUV_CACHE_OPEN (runner, &cache, PEER_BUFFER_SIZE, key);

  if (!memory || cache.valid)
    return memory;
  for (int i = 0; i < count; i++)
    weights[i] = 1.0f / (float) count;
  cache.valid = describe_stream (runner) &&
      cuv_upload (runner, memory, weights, count * sizeof (float), NULL);
  return cache.valid ? memory : NULL;
}
