/* Registers every element, with or without a GPU, and touches no CUDA: the registry caches the
 * answer, and must not go stale when a driver is installed. */
#include "common/base/meta.h"
#include "common/support/element.h"

/* clang-format off */
#define FOR_EACH_ELEMENT(X) \
  X (cudaalign) \
  X (cudablobs) \
  X (cudacompare) \
  X (cudaconvolve) \
  X (cudacorners) \
  X (cudadebayer) \
  X (cudadenoise) \
  X (cudadraw) \
  X (cudaftp) \
  X (cudahisteq) \
  X (cudaintegral) \
  X (cudalevels) \
  X (cudamatch) \
  X (cudamedian) \
  X (cudamotion) \
  X (cudanv12convert) \
  X (cudaredact) \
  X (cudaresize) \
  X (cudastats) \
  X (cudatensor) \
  X (cudawarp) \
  X (fringesrc)
/* clang-format on */

#define DECLARE(name) GST_ELEMENT_REGISTER_DECLARE (name);
#define REGISTER(name) ok &= GST_ELEMENT_REGISTER (name, plugin);

FOR_EACH_ELEMENT (DECLARE)

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean ok = TRUE;

  GST_DEBUG_CATEGORY_INIT (gst_cuda_vision_debug, "cudavision", 0, "CUDA vision elements");
  gst_cuda_vision_meta_register ();
  FOR_EACH_ELEMENT (REGISTER)
  return ok;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
    "Converts, filters and measures video on the GPU", plugin_init, VERSION, "MIT/X11", PACKAGE,
    PACKAGE)
