/* What the two files of cudaftp share. */
#pragma once

#include "common/base/filter.h"
#include "profilometry/raised_planes.h"

G_DECLARE_FINAL_TYPE (GstCudaFtp, gst_cuda_ftp, GST, CUDA_FTP, GstCudaVisionFilter)

struct _GstCudaFtp {
  GstCudaVisionFilter parent;
  const GstCudaVisionStill *reference_file;
  CuvFringes fringes;
  CuvSurface surface;
  const GstCudaVisionLists *point;
  gdouble pixel_size;
  CuvViewKind output;
  CuvScale fixed_scale;
  const GstCudaVisionSeries *height_location;

  GstCudaVisionRefImage reference;
  GstCudaVisionRaisedPlanes planes;
  CuvSurvey survey; /* Of the last frame. */
  CuvScale found_scale;
  gboolean metric; /* found_scale is in mm. */
  const gchar *problem, *last_problem; /* Why no pixel is valid. */
  CuvBuffer maps; /* Of a frame that has no result to hold them. */
  CuvBuffer host_heights; /* On their way to a file. */
  GstCudaVisionSeriesClaim claim;
  gconstpointer claimed; /* The height_location that this is for. */
};

void gst_cuda_ftp_install_properties (GstCudaFtpClass *klass);
