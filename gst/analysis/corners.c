/* cudacorners: finds the strongest corners of the luma.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! cudacorners max-corners=10 ! fakesink
 */
#include "corners/corners.h"
#include "analysis/overlay.h"
#include "common/base/arrays.h"

#define DEFAULT_BLOCK_SIZE 3
#define DEFAULT_K 0.04
#define DEFAULT_QUALITY 0.01
#define DEFAULT_MIN_DISTANCE 10
#define DEFAULT_MAX_CORNERS 1000

G_DECLARE_FINAL_TYPE (GstCudaCorners, gst_cuda_corners, GST, CUDA_CORNERS, GstCudaVisionOverlay)

struct _GstCudaCorners {
  GstCudaVisionOverlay parent;
  CuvCorners params;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudacorners, GstCudaCorners, gst_cuda_corners, GST_TYPE_CUDA_VISION_OVERLAY)

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaCorners *self = GST_CUDA_CORNERS (filter);
  const gboolean draws = gst_cuda_vision_overlay_erase (&self->parent);
  g_autofree CuvCorner *corners = g_new (CuvCorner, self->params.max_corners);
  CuvPlane luma;
  gint count;

  if (!gst_cuda_vision_filter_luma (filter, runner, src, &luma) ||
      !CUV_RUN (cuv_corners, runner, &self->params, &luma, corners, &count))
    return false;

  g_autofree gdouble *x = g_new (gdouble, count), *y = g_new (gdouble, count),
                     *scores = g_new (gdouble, count);
  for (gint i = 0; i < count; i++) {
    x[i] = filter->region.x + (gdouble) corners[i].x;
    y[i] = filter->region.y + (gdouble) corners[i].y;
    scores[i] = corners[i].score;
    if (draws)
      gst_cuda_vision_overlay_add_cross (
          &self->parent, GST_CUDA_VISION_INK_GREEN, (gint) lrint (x[i]), (gint) lrint (y[i]));
  }
  gst_cuda_vision_set_points (result, G_TYPE_DOUBLE, x, y, scores, count);
  return true;
}

static void
gst_cuda_corners_init (GstCudaCorners *self)
{
}

static void
gst_cuda_corners_class_init (GstCudaCornersClass *klass)
{
  static const GEnumValue methods[] = {
    { CUV_CORNERS_HARRIS, "The determinant minus k times the squared trace", "harris" },
    { CUV_CORNERS_MIN_EIGEN, "The smaller eigenvalue (Shi and Tomasi)", "min-eigen" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.method),
      g_param_spec_enum ("method", "Method", "How to score the gradients in a block",
          g_enum_register_static ("GstCudaCornersMethod", methods), CUV_CORNERS_HARRIS,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.block_size),
      g_param_spec_int ("block-size", "Block size", "Size of the block used for each score", 2,
          CUV_CORNERS_MAX_BLOCK, DEFAULT_BLOCK_SIZE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.k),
      g_param_spec_double ("k", "K", "Harris's constant: higher rejects more edges", 0, 0.25,
          DEFAULT_K, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.quality),
      g_param_spec_double ("quality", "Quality",
          "A corner scores above this fraction of the frame's highest score", 0, 1, DEFAULT_QUALITY,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.min_distance),
      g_param_spec_double ("min-distance", "Minimum distance",
          "Minimum distance between two corners, in pixels", 0, CUV_CORNERS_MAX_DISTANCE,
          DEFAULT_MIN_DISTANCE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.max_corners),
      g_param_spec_int ("max-corners", "Maximum corners", "Maximum number of corners", 1,
          CUV_CORNERS_MAX_COUNT, DEFAULT_MAX_CORNERS, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCorners, params.subpixel),
      g_param_spec_boolean ("subpixel", "Subpixel",
          "Move each corner to where the edges around it meet", FALSE,
          GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.measure = measure;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA corner detector",
      "Filter/Analyzer/Video/Hardware", "Reports the strongest corners, as features to track",
      GST_CUDA_VISION_AUTHOR);
}
