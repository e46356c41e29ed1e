/* cudadenoise: removes a camera's noise, over time and then within the frame.
 *
 *   gst-launch-1.0 fringesrc num-buffers=100 noise=10 ! cudadenoise ! fakesink
 */
#include "denoise/denoise.h"
#include "common/base/filter.h"

#define ESTIMATED (-1)

G_DECLARE_FINAL_TYPE (GstCudaDenoise, gst_cuda_denoise, GST, CUDA_DENOISE, GstCudaVisionFilter)

struct _GstCudaDenoise {
  GstCudaVisionFilter parent;
  CuvDenoise params;
  CuvDenoiseState state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudadenoise, GstCudaDenoise, gst_cuda_denoise, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaDenoise *self = GST_CUDA_DENOISE (filter);
  const CuvDenoise *params = &self->params;

  if (params->noise < 0 && params->noise != ESTIMATED)
    return GST_CUDA_VISION_REFUSE (error, "noise: it is negative; only -1 has a meaning");
  if (params->size == 1)
    return GST_CUDA_VISION_REFUSE (error, "size: 1 would filter nothing; give 0, or at least 3");
  if (params->size && !gst_cuda_vision_check_odd_size (params->size, error))
    return FALSE;
  filter->passthrough = (params->temporal == 0 && params->spatial == 0) ||
      (params->noise == 0 && params->sigma_color == 0);
  if (filter->passthrough)
    cuv_history_drop (&self->state.history);
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaDenoise *self = GST_CUDA_DENOISE (filter);

  return cuv_denoise (runner, &self->state, &self->params, src, dst);
}

static void
gst_cuda_denoise_init (GstCudaDenoise *self)
{
}

static void
gst_cuda_denoise_class_init (GstCudaDenoiseClass *klass)
{
  gst_cuda_vision_install (klass, offsetof (GstCudaDenoise, params.noise),
      g_param_spec_double ("noise", "Noise",
          "Standard deviation of the noise, in code values (-1: estimate it)", ESTIMATED,
          G_MAXUINT16, ESTIMATED, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDenoise, params.temporal),
      g_param_spec_double ("temporal", "Temporal", "Strength of the mean over time (0: off)", 0,
          CUV_DENOISE_MAX_STRENGTH, 1, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDenoise, params.spatial),
      g_param_spec_double ("spatial", "Spatial", "Strength of the bilateral filter (0: off)", 0,
          CUV_DENOISE_MAX_STRENGTH, 1, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDenoise, params.size),
      g_param_spec_int ("size", "Size", "Odd diameter of the bilateral filter (0: automatic)", 0,
          CUV_DENOISE_MAX_SIZE, 0, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDenoise, params.sigma_color),
      g_param_spec_double ("sigma-color", "Sigma of colour",
          "The bilateral filter's deviation in code values (0: follow the noise)", 0, 1e6, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDenoise, params.sigma_space),
      g_param_spec_double ("sigma-space", "Sigma of space",
          "The bilateral filter's deviation in pixels (0: follow the size)", 0, 1e6, 0,
          GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA video denoiser",
      "Filter/Effect/Video/Hardware",
      "Removes noise with a mean over time that gives way to motion, and a bilateral filter",
      GST_CUDA_VISION_AUTHOR);
}
