#include "geometry/warp_settings.h"

#include <math.h>

#include "common/support/settings.h"
#include "warp/matrix.h"

static gboolean
check_with_file (const GstCudaWarpSettings *self, GError **error)
{
  if (self->camera || self->distortion)
    return GST_CUDA_VISION_REFUSE (error, "%s: calibration-file is set too; use only one of them",
        self->camera ? "camera-matrix" : "distortion");
  return self->model != CUV_LENS_FISHEYE || self->calibration->model != CUV_LENS_STANDARD ||
      GST_CUDA_VISION_REFUSE (error, "lens: calibration-file is for the standard model");
}

gboolean
gst_cuda_warp_settings_check (const GstCudaWarpSettings *self, GError **error)
{
  const GstCudaVisionNumbers *distortion =
      self->calibration ? &self->calibration->distortion : self->distortion;

  if (self->matrix && self->points)
    return GST_CUDA_VISION_REFUSE (error, "points: matrix is set too; use only one of them");
  if (self->calibration && !check_with_file (self, error))
    return FALSE;
  if (!self->calibration && !self->camera) {
    if (distortion)
      return GST_CUDA_VISION_REFUSE (error, "distortion: camera-matrix must be set too");
    if (self->zoom != 1 || self->model != CUV_LENS_STANDARD)
      return GST_CUDA_VISION_REFUSE (error, "%s: camera-matrix or calibration-file must be set too",
          self->zoom != 1 ? "zoom" : "lens");
  }
  if (!distortion || gst_cuda_vision_check_distortion (distortion, self->model, error))
    return TRUE;
  g_prefix_error (error, "%s: ", self->calibration ? "calibration-file" : "distortion");
  return FALSE;
}

/* From the corner pixels of a picture of this size to the points. */
static gboolean
fit_points (const GstCudaVisionNumbers *points, const gint size[2], gdouble *matrix, GError **error)
{
  if (size[0] < 2 || size[1] < 2)
    return GST_CUDA_VISION_REFUSE (
        error, "points: a %dx%d picture does not have four corners", size[0], size[1]);
  cuv_matrix_from_square (points->value, matrix);
  for (gint row = 0; row < 3; row++)
    for (gint axis = 0; axis < 2; axis++)
      matrix[3 * row + axis] /= size[axis] - 1;
  return TRUE;
}

static gboolean
set_matrix (const GstCudaWarpSettings *self, const gint in[2], const gint out[2],
    gdouble *to_source, GError **error)
{
  gdouble matrix[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };

  if (self->matrix)
    memcpy (matrix, self->matrix->value, sizeof matrix);
  if (self->points && !fit_points (self->points, self->inverse ? in : out, matrix, error))
    return FALSE;
  memcpy (to_source, matrix, sizeof matrix);

  const gboolean from_input = self->points ? self->inverse : !self->inverse;
  return !from_input || cuv_matrix_invert (matrix, to_source) ||
      GST_CUDA_VISION_REFUSE (error, "points: three of the points are on one line");
}

static gboolean
scale_camera (
    const GstCudaVisionCalibration *file, const gint in[2], gdouble *camera, GError **error)
{
  const gdouble made[] = { file->width, file->height };

  /* A side may have been rounded, as in 854x480. */
  if (fabs (in[0] * made[1] - in[1] * made[0]) >= MAX (made[0], made[1]))
    return GST_CUDA_VISION_REFUSE (error,
        "calibration-file: it was made at %dx%d, and the %dx%d frames have another shape",
        file->width, file->height, in[0], in[1]);
  for (gint axis = 0; axis < 2; axis++, camera += 3) {
    const gdouble ratio = in[axis] / made[axis];

    for (gint i = 0; i < 3; i++)
      camera[i] *= ratio;
    /* The picture's edge stays in place, half a pixel before the first centre. */
    camera[2] += (ratio - 1) / 2;
  }
  return TRUE;
}

static gboolean
set_lens (const GstCudaWarpSettings *self, const gint in[2], CuvLens *lens, GError **error)
{
  const GstCudaVisionCalibration *file = self->calibration;
  const GstCudaVisionNumbers *camera = file ? &file->camera : self->camera,
                             *distortion = file ? &file->distortion : self->distortion;

  *lens = (CuvLens){ .zoom = self->zoom };
  if (!camera)
    return TRUE;
  memcpy (lens->camera, camera->value, sizeof lens->camera);
  if (distortion)
    memcpy (lens->distortion, distortion->value, sizeof lens->distortion);

  const CuvLensModel model = file && file->model != CUV_LENS_NONE ? file->model : self->model;
  gboolean neutral = model == CUV_LENS_STANDARD && lens->zoom == 1 && lens->camera[1] == 0;
  for (gsize i = 0; i < G_N_ELEMENTS (lens->distortion); i++)
    neutral &= lens->distortion[i] == 0;
  lens->model = neutral ? CUV_LENS_NONE : model;
  return !file || scale_camera (file, in, lens->camera, error);
}

gboolean
gst_cuda_warp_settings_apply (const GstCudaWarpSettings *self, const gint in[2], const gint out[2],
    CuvWarp *warp, GError **error)
{
  return set_matrix (self, in, out, warp->to_source, error) &&
      set_lens (self, in, &warp->lens, error);
}

void
gst_cuda_warp_settings_install (gpointer klass, gsize offset)
{
  static const GEnumValue models[] = {
    { CUV_LENS_STANDARD, "OpenCV's radial and tangential model", "standard" },
    { CUV_LENS_FISHEYE, "OpenCV's fisheye model, which ROS calls equidistant", "fisheye" },
    { 0 },
  };

  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaWarpSettings, matrix),
      gst_cuda_vision_parse_transform,
      g_param_spec_string ("matrix", "Matrix",
          "A 2x3 or 3x3 matrix from the input to the output, such as \"1 0 8; 0 1 -4\"", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaWarpSettings, points),
      gst_cuda_vision_parse_corners,
      g_param_spec_string ("points", "Points",
          "The four points that become the output's corner pixels, clockwise from the top left",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaWarpSettings, inverse),
      g_param_spec_boolean ("inverse", "Inverse", "Take the matrix or the points the other way",
          FALSE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaWarpSettings, camera),
      gst_cuda_vision_parse_camera,
      g_param_spec_string ("camera-matrix", "Camera matrix",
          "OpenCV's camera matrix, \"fx 0 cx; 0 fy cy; 0 0 1\"", NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaWarpSettings, distortion),
      gst_cuda_vision_parse_distortion,
      g_param_spec_string ("distortion", "Distortion",
          "The distortion coefficients to undo, in OpenCV's order", NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaWarpSettings, model),
      g_param_spec_enum ("lens", "Lens", "The model that the coefficients are for",
          g_enum_register_static ("GstCudaWarpLens", models), CUV_LENS_STANDARD,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaWarpSettings, zoom),
      g_param_spec_double ("zoom", "Zoom",
          "Scales the focal length of the undistorted picture (below 1: a wider view)", 0.01, 100,
          1, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaWarpSettings, calibration),
      gst_cuda_vision_read_calibration,
      g_param_spec_string ("calibration-file", "Calibration file",
          "A YAML file from OpenCV or ROS with the camera matrix, the distortion and the model",
          NULL, GST_CUDA_VISION_LIVE));
}
