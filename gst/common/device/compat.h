/* libgstcuda, with the differences between GStreamer versions.
 *
 * From 1.24 a memory may have a stream that its pending work is on. 1.22 has no such streams, which
 * is the later versions' case of a memory without one: it must be finished when it changes hands.
 */
#pragma once

#include <gst/gst.h>

#if GST_CHECK_VERSION(1, 24, 0)
#include <gst/cuda/gstcuda.h>

#else
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

typedef struct _GstCudaStream GstCudaStream;

#define gst_cuda_stream_new(context) ((GstCudaStream *) NULL)
#define gst_cuda_stream_get_handle(stream) ((void) (stream), (CUstream) NULL)
#define gst_clear_cuda_stream(stream) ((void) (*(stream) = NULL))
#define gst_cuda_memory_get_stream(memory) ((GstCudaStream *) NULL)
#define gst_cuda_memory_sync(memory) ((void) 0)
#define gst_buffer_pool_config_get_cuda_stream(config) ((GstCudaStream *) NULL)
#define gst_buffer_pool_config_set_cuda_stream(config, stream) ((void) 0)
#endif

/* Call before anything else in libgstcuda, and go no further if it fails: the loader's functions
 * abort without a driver, and 1.22 hangs on making a context after cuInit has failed once. */
static inline CUresult
gst_cuda_vision_init_driver (void)
{
  const CUresult result =
      gst_cuda_load_library () ? CuInit (0) : CUDA_ERROR_SHARED_OBJECT_INIT_FAILED;

  if (result == CUDA_SUCCESS)
    gst_cuda_memory_init_once ();
  return result;
}
