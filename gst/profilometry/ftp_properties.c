#include "ftp/average.h"
#include "profilometry/files.h"
#include "profilometry/ftp_parts.h"

#define DEFAULT_BANDWIDTH 0.9
#define DEFAULT_MIN_MODULATION 0.25
#define MAX_LENGTH 1e9

static void
install_number (gpointer klass, gsize offset, const gchar *name, const gchar *nick,
    const gchar *blurb, gdouble min, gdouble max, gdouble initial)
{
  gst_cuda_vision_install (klass, offset,
      g_param_spec_double (name, nick, blurb, min, max, initial, GST_CUDA_VISION_CONTROLLABLE));
}

static void
install_phase_properties (gpointer klass)
{
  static const GEnumValue zero_orders[] = {
    { CUV_ZERO_COMMONEST, "The one that most pixels have, for objects on a background",
        "commonest" },
    { CUV_ZERO_MEAN, "The one that puts the mean nearest zero, for waves", "mean" },
    { CUV_ZERO_POINT, "The one at zero-order-point", "point" },
    { CUV_ZERO_PREVIOUS, "The one that continues the last frame", "previous" },
    { 0 },
  };

  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, reference_file),
      gst_cuda_vision_read_still,
      g_param_spec_string ("reference-file", "Reference file",
          "An image of the fringes on the flat plane (default: the first frame that has fringes)",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, reference.frames),
      g_param_spec_int ("reference-frames", "Reference frames",
          "How many frames a captured reference averages", 1, CUV_MAX_AVERAGED, 1,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, fringes.ideal),
      g_param_spec_boolean ("ideal-reference", "Ideal reference",
          "Compare with perfectly straight and even fringes instead of an image", FALSE,
          GST_CUDA_VISION_CONTROLLABLE));
  install_number (klass, offsetof (GstCudaFtp, fringes.period), "period", "Period",
      "Pixels from one fringe to the next (0: find it and the angle in the reference)", 0,
      CUV_MAX_SIDE, 0);
  install_number (klass, offsetof (GstCudaFtp, fringes.angle), "angle", "Angle",
      "Direction across the fringes, in degrees clockwise from the x axis", -180, 180, 0);
  install_number (klass, offsetof (GstCudaFtp, fringes.bandwidth), "bandwidth", "Bandwidth",
      "Filter radius divided by the fringe frequency: lower is smoother", 0.05, 1,
      DEFAULT_BANDWIDTH);
  install_number (klass, offsetof (GstCudaFtp, surface.min_modulation), "min-modulation",
      "Minimum modulation",
      "Pixels with less than this fraction of the fringes' RMS amplitude are invalid", 0, 1,
      DEFAULT_MIN_MODULATION);
  install_number (klass, offsetof (GstCudaFtp, surface.min_confidence), "min-confidence",
      "Minimum confidence", "Pixels whose confidence is not above this are invalid", 0, 1, 0);
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, surface.unwrap),
      g_param_spec_boolean (
          "unwrap", "Unwrap", "Whether to unwrap the phase", TRUE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, surface.zero_order),
      g_param_spec_enum ("zero-order", "Zero order", "Which fringe order is zero",
          g_enum_register_static ("GstCudaFtpZeroOrder", zero_orders), CUV_ZERO_COMMONEST,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, point), gst_cuda_vision_parse_point,
      g_param_spec_string ("zero-order-point", "Zero order point",
          "\"x,y\" of a pixel that stays near the reference plane", NULL, GST_CUDA_VISION_LIVE));
}

static void
install_calibration_properties (gpointer klass)
{
  install_number (klass, offsetof (GstCudaFtp, surface.distance), "distance", "Distance",
      "From the camera to the reference plane, in mm (0: heights are radians)", 0, MAX_LENGTH, 0);
  install_number (klass, offsetof (GstCudaFtp, surface.baseline), "baseline", "Baseline",
      "From the camera to the projector in the direction of angle, in mm (0: heights are radians)",
      -MAX_LENGTH, MAX_LENGTH, 0);
  install_number (klass, offsetof (GstCudaFtp, surface.plane_period), "plane-period",
      "Plane period", "The fringes' period on the reference plane, in mm (0: heights are radians)",
      0, MAX_LENGTH, 0);
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, planes.location),
      gst_cuda_vision_parse_plane_names,
      g_param_spec_string ("calibration-location", "Calibration location",
          "Images of the plane at known heights, numbered from 0, such as plane%d.png", NULL,
          GST_CUDA_VISION_FIXED));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, planes.heights),
      gst_cuda_vision_parse_plane_heights,
      g_param_spec_string ("calibration-heights", "Calibration heights",
          "The height of each of those planes in mm, such as \"2,20,50\"", NULL,
          GST_CUDA_VISION_FIXED));
  install_number (klass, offsetof (GstCudaFtp, pixel_size), "pixel-size", "Pixel size",
      "The mm of a pixel on the reference plane, for point clouds (0: from plane-period)", 0,
      MAX_LENGTH, 0);
}

static void
install_output_properties (gpointer klass)
{
  static const GEnumValue outputs[] = {
    { CUV_VIEW_COLOR, "Heights in colour, invalid pixels black (RGBA)", "color" },
    { CUV_VIEW_HEIGHT, "Heights from 1 to 65535, invalid pixels 0 (GRAY16_LE)", "height" },
    { CUV_VIEW_PHASE, "The wrapped phase (GRAY8)", "phase" },
    { CUV_VIEW_AMPLITUDE, "The fringes' amplitude (GRAY8)", "amplitude" },
    { CUV_VIEW_SPECTRUM, "The log spectrum, with the pass band marked (GRAY8)", "spectrum" },
    { CUV_VIEW_CONFIDENCE, "How well a fringe explains each pixel (GRAY8)", "confidence" },
    { CUV_VIEW_RELIEF, "The surface in a shaded 3D view (RGBA)", "relief" },
    { CUV_VIEW_OVERVIEW, "The colour map beside that view, each at half the size (RGBA)",
        "overview" },
    { CUV_VIEW_REFERENCE, "The reference image, to save (GRAY16_LE)", "reference" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, output),
      g_param_spec_enum ("output", "Output", "What the image shows",
          g_enum_register_static ("GstCudaFtpOutput", outputs), CUV_VIEW_COLOR,
          GST_CUDA_VISION_FIXED));
  install_number (klass, offsetof (GstCudaFtp, fixed_scale.low), "output-min", "Output minimum",
      "The height at the low end of the image's scale", -MAX_LENGTH, MAX_LENGTH, 0);
  install_number (klass, offsetof (GstCudaFtp, fixed_scale.high), "output-max", "Output maximum",
      "The height at the high end of the image's scale (equal to output-min: both follow the data)",
      -MAX_LENGTH, MAX_LENGTH, 0);
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, height_location),
      gst_cuda_vision_parse_map_name,
      g_param_spec_string ("height-location", "Height location",
          "The .npy or .ply file for each height map, such as h%05d.npy", NULL,
          GST_CUDA_VISION_LIVE));
}

void
gst_cuda_ftp_install_properties (GstCudaFtpClass *klass)
{
  install_phase_properties (klass);
  install_calibration_properties (klass);
  install_output_properties (klass);
}
