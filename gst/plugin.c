/* Registers every element, with or without a GPU, and touches no CUDA: the registry caches the
 * answer, and must not go stale when a driver is installed. */
#include "base/debug.h"
#include "elements.h"
#include "results/results.h"

GST_DEBUG_CATEGORY (gst_cuda_vision_debug);

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_cuda_vision_debug, "cudavision", 0, "CUDA vision elements");
  gst_cuda_vision_results_register_meta ();

  gboolean ok = TRUE;
  ok &= GST_ELEMENT_REGISTER (cudacompare, plugin);
  ok &= GST_ELEMENT_REGISTER (cudaconvolve, plugin);
  ok &= GST_ELEMENT_REGISTER (cudacorners, plugin);
  ok &= GST_ELEMENT_REGISTER (cudaftp, plugin);
  ok &= GST_ELEMENT_REGISTER (cudahisteq, plugin);
  ok &= GST_ELEMENT_REGISTER (cudaintegral, plugin);
  ok &= GST_ELEMENT_REGISTER (cudamatch, plugin);
  ok &= GST_ELEMENT_REGISTER (cudamedian, plugin);
  ok &= GST_ELEMENT_REGISTER (cudanv12convert, plugin);
  ok &= GST_ELEMENT_REGISTER (cudastats, plugin);
  ok &= GST_ELEMENT_REGISTER (fringesrc, plugin);
  return ok;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
    "Converts, filters and measures video on the GPU", plugin_init, VERSION, "MIT/X11", PACKAGE,
    PACKAGE)
