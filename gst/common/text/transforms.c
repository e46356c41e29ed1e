#include "common/text/transforms.h"

#include "common/support/errors.h"
#include "common/text/kernel.h"
#include "warp/matrix.h"

typedef gboolean (*FinishFunc) (GstCudaVisionNumbers *numbers, GError **error);

/* The numbers are in one row, in one column, or in rows of `columns`. */
static gboolean
read_numbers (const gchar *text, gint columns, GstCudaVisionNumbers *numbers, GError **error)
{
  g_autofree gchar *list = g_strchug (g_strdup (text));

  /* Python's tuples, but not a call such as array(). */
  if (list[0] == '(' || list[0] == '[')
    g_strdelimit (g_strdelimit (list, "(", '['), ")", ']');

  g_autofree GstCudaVisionKernel *rows = gst_cuda_vision_parse_kernel (list, error);
  if (!rows)
    return FALSE;
  if (rows->width != 1 && rows->height != 1 && rows->width != columns)
    return GST_CUDA_VISION_REFUSE (error,
        "there are %d rows of %d numbers; give one row, or rows of %d", rows->height, rows->width,
        columns);
  numbers->count = rows->width * rows->height;
  memcpy (numbers->value, rows->weights,
      MIN (numbers->count, GST_CUDA_VISION_MAX_NUMBERS) * sizeof (gdouble));
  return TRUE;
}

static gpointer
parse (const gchar *text, gint columns, FinishFunc finish, GError **error)
{
  GstCudaVisionNumbers numbers = { 0 };

  return read_numbers (text, columns, &numbers, error) && finish (&numbers, error)
      ? g_memdup2 (&numbers, sizeof numbers)
      : NULL;
}

static gboolean
finish_transform (GstCudaVisionNumbers *matrix, GError **error)
{
  gdouble inverse[9];

  if (matrix->count != 6 && matrix->count != 9)
    return GST_CUDA_VISION_REFUSE (
        error, "there are %d numbers; give a 2x3 or a 3x3 matrix", matrix->count);
  if (matrix->count == 6)
    matrix->value[8] = 1;
  matrix->count = 9;
  return cuv_matrix_invert (matrix->value, inverse) ||
      GST_CUDA_VISION_REFUSE (error, "the matrix is singular, or too extreme to invert");
}

static gboolean
finish_corners (GstCudaVisionNumbers *corners, GError **error)
{
  gdouble m[9], inverse[9];

  if (corners->count != 8)
    return GST_CUDA_VISION_REFUSE (
        error, "there are %d numbers; give x and y for each of 4 points", corners->count);
  cuv_matrix_from_square (corners->value, m);
  if (!cuv_matrix_invert (m, inverse))
    return GST_CUDA_VISION_REFUSE (error, "three of the points are on one line");
  /* Otherwise the horizon runs through the square. */
  return (1 + m[6] > 0 && 1 + m[7] > 0 && 1 + m[6] + m[7] > 0) ||
      GST_CUDA_VISION_REFUSE (error,
          "the points do not go around a convex shape; give them clockwise from the top left");
}

gboolean
gst_cuda_vision_check_camera (const GstCudaVisionNumbers *camera, GError **error)
{
  const gdouble *k = camera->value;
  gdouble inverse[9];

  if (camera->count != 9)
    return GST_CUDA_VISION_REFUSE (error, "there are %d numbers; give a 3x3 matrix", camera->count);
  if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
    return GST_CUDA_VISION_REFUSE (error, "the rows must be \"fx 0 cx; 0 fy cy; 0 0 1\"%s",
        k[2] == 0 && k[5] == 0 && k[6] != 0 ? ", but the matrix seems to be transposed" : "");
  return (k[0] > 0 && k[4] > 0 && cuv_matrix_invert (k, inverse)) ||
      GST_CUDA_VISION_REFUSE (
          error, "the focal lengths must be above 0; is the camera calibrated?");
}

gboolean
gst_cuda_vision_check_distortion (
    const GstCudaVisionNumbers *distortion, CuvLensModel model, GError **error)
{
  const gboolean fisheye = model == CUV_LENS_FISHEYE;
  const gint count = distortion->count;
  gboolean zeros = TRUE;

  for (gint i = fisheye ? 4 : 8; i < GST_CUDA_VISION_MAX_NUMBERS; i++)
    zeros &= distortion->value[i] == 0;
  if ((count != 4 && count != 5 && count != 8 && count != 12 && count != 14) || (fisheye && !zeros))
    return GST_CUDA_VISION_REFUSE (error, "there are %d coefficients, but the %s", count,
        fisheye ? "fisheye model has 4" : "standard model has 4, 5 or 8");
  return zeros ||
      GST_CUDA_VISION_REFUSE (error,
          "the thin prism and tilt coefficients, after the first 8, are not supported; calibrate without them");
}

static gboolean
finish_camera (GstCudaVisionNumbers *camera, GError **error)
{
  return gst_cuda_vision_check_camera (camera, error);
}

static gboolean
finish_distortion (GstCudaVisionNumbers *distortion, GError **error)
{
  return gst_cuda_vision_check_distortion (distortion, CUV_LENS_STANDARD, error);
}

gpointer
gst_cuda_vision_parse_transform (const gchar *text, GError **error)
{
  return parse (text, 3, finish_transform, error);
}

gpointer
gst_cuda_vision_parse_corners (const gchar *text, GError **error)
{
  return parse (text, 2, finish_corners, error);
}

gpointer
gst_cuda_vision_parse_camera (const gchar *text, GError **error)
{
  return parse (text, 3, finish_camera, error);
}

gpointer
gst_cuda_vision_parse_distortion (const gchar *text, GError **error)
{
  return parse (text, 1, finish_distortion, error);
}
