#include "driver.h"

#include <gmodule.h>

static gpointer
load (gpointer data)
{
  static GstCudaVisionDriver driver;
  GModule *module = g_module_open ("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  /* Every driver since CUDA 7 has these. */
  g_module_symbol (module, "cuDevicePrimaryCtxRetain", (gpointer *) &driver.retain_primary);
  g_module_symbol (module, "cuCtxSynchronize", (gpointer *) &driver.synchronize_context);
  g_module_symbol (module, "cuEventCreate", (gpointer *) &driver.create_event);
  g_module_symbol (module, "cuEventRecord", (gpointer *) &driver.record_event);
  g_module_symbol (module, "cuEventQuery", (gpointer *) &driver.query_event);
  g_module_symbol (module, "cuEventDestroy_v2", (gpointer *) &driver.destroy_event);
  g_module_make_resident (module);
  return &driver;
}

const GstCudaVisionDriver *
gst_cuda_vision_driver (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}
