#include "filters/levels_files.h"

static gint
count_channels (const GstCudaVisionFilter *filter)
{
  return GST_VIDEO_INFO_IS_RGB (&filter->in_info) ? 3 : 1;
}

/* A controller configures the element for every frame, so the means are kept. */
static bool
measure (GstCudaLevelsFile *file, const GstCudaVisionFilter *filter, CuvRunner *host)
{
  CuvImage planes;

  if (!file->still)
    return true;
  if (!gst_cuda_vision_still_planes (host, &file->on_host, file->still, &filter->in_info,
          filter->bit_depth, &filter->region, &planes))
    return false;
  if (file->on_host.changed || memcmp (&file->measured, &filter->region, sizeof (CuvRect)) != 0)
    for (gint c = 0; c < count_channels (filter); c++)
      file->means[c] = cuv_channel_mean (&planes, c);
  if (file->on_host.changed)
    file->exceeds =
        gst_cuda_vision_still_exceeds (file->still, &filter->in_info, filter->bit_depth);
  file->on_host.changed = FALSE;
  file->measured = filter->region;
  return true;
}

gboolean
gst_cuda_levels_files_configure (GstCudaLevelsFiles *files, const GstCudaVisionFilter *filter,
    CuvCurveSettings *settings, GError **error)
{
  GstCudaLevelsFile *dark = &files->dark, *flat = &files->flat;

  if (!gst_cuda_vision_check_still_size ("dark-file", dark->still, &filter->in_info, error) ||
      !gst_cuda_vision_check_still_size ("flat-file", flat->still, &filter->in_info, error))
    return FALSE;
  if (!flat->still) {
    dark->on_device.scaled = FALSE;
    return TRUE;
  }

  /* A dark frame's values fit any depth, so only the flat frame shows how both were saved. */
  const bool has_flat = measure (flat, filter, &files->host);
  dark->on_host.scaled = dark->on_device.scaled = flat->exceeds;
  if (!has_flat || !measure (dark, filter, &files->host))
    return GST_CUDA_VISION_FAIL (error, RESOURCE, FAILED, "flat-file: %s", files->host.error);

  for (gint c = 0; c < count_channels (filter); c++) {
    settings->means[c] = flat->means[c] - (dark->still ? dark->means[c] : settings->black);
    if (settings->means[c] <= 0)
      return GST_CUDA_VISION_REFUSE (error, "flat-file: on average it is not brighter than %s%s",
          dark->still ? "dark-file" : "black",
          count_channels (filter) > 1 ? " in every channel" : "");
  }
  return TRUE;
}

static bool
planes_of (
    GstCudaLevelsFile *file, const GstCudaVisionFilter *filter, CuvRunner *runner, CuvImage *planes)
{
  planes->n_planes = 0;
  return !file->still ||
      gst_cuda_vision_still_planes (runner, &file->on_device, file->still, &filter->in_info,
          filter->bit_depth, &filter->region, planes);
}

bool
gst_cuda_levels_files_planes (GstCudaLevelsFiles *files, const GstCudaVisionFilter *filter,
    CuvRunner *runner, CuvLevels *params)
{
  return planes_of (&files->dark, filter, runner, &params->dark) &&
      planes_of (&files->flat, filter, runner, &params->flat);
}

void
gst_cuda_levels_files_stop (GstCudaLevelsFiles *files)
{
  cuv_release (&files->host);
}
