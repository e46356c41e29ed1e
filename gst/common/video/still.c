#include "common/video/still.h"

#include "common/pictures/pictures.h"
#include "common/support/errors.h"
#include "copy/copy.h"

#define DECODING_TIME (30 * GST_SECOND)
#define DECODER                                                                                \
  "filesrc name=source ! decodebin force-sw-decoders=true "                                    \
  "! videoconvert name=convert dither=none ! video/x-raw, format = { " GST_CUDA_VISION_FORMATS \
  " } ! fakesink name=sink"

/* Refuses a picture over the limit on its caps, before it is decoded. */
static GstPadProbeReturn
check_size (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  GstCaps *caps;
  GstVideoInfo info;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (probe->data, &caps);
  if (gst_video_info_from_caps (&info, caps) && MAX (info.width, info.height) > CUV_MAX_SIDE)
    GST_ELEMENT_ERROR (GST_PAD_PARENT (pad), STREAM, FORMAT,
        ("the image is %dx%d, but the maximum width and height is %d", info.width, info.height,
            CUV_MAX_SIDE),
        (NULL));
  return GST_PAD_PROBE_OK;
}

/* A frame of Motion JPEG is to equal the same frame as a picture file. */
static void
decode_exactly (GstBin *pipeline, GstBin *parent, GstElement *element, gpointer user_data)
{
  gst_util_set_object_arg (G_OBJECT (element), "idct-method", "islow");
}

static GstSample *
decode_first_frame (const gchar *path, GError **error)
{
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (DECODER, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  GstSample *sample = NULL;

  if (!pipeline)
    return NULL;
  gst_object_ref_sink (pipeline);

  g_autoptr (GstElement) convert = gst_bin_get_by_name (GST_BIN (pipeline), "convert");
  gst_pad_add_probe (
      convert->sinkpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check_size, NULL, NULL);
  g_signal_connect (pipeline, "deep-element-added", G_CALLBACK (decode_exactly), NULL);
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "source::location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), DECODING_TIME, GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR);
  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  else
    gst_child_proxy_get (GST_CHILD_PROXY (pipeline), "sink::last-sample", &sample, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  /* That is all that a source says when nothing takes its sound. */
  if (g_error_matches (*error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED))
    g_clear_error (error);
  if (!sample && !*error)
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "the file contains no image");
  return sample;
}

GstCudaVisionStill *
gst_cuda_vision_still_new (const GstVideoInfo *info)
{
  static gint serials;
  GstCudaVisionStill *still = g_malloc0 (sizeof *still + info->size);

  still->serial = g_atomic_int_add (&serials, 1);
  still->info = *info;
  return still;
}

static GstCudaVisionStill *
copy_sample (GstSample *sample, GError **error)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  gst_cuda_vision_info_from_caps (&info, gst_sample_get_caps (sample));
  if (!gst_cuda_vision_frame_map (
          &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ, error))
    return NULL;

  GstCudaVisionStill *still = gst_cuda_vision_still_new (&info);
  const CuvImage from = gst_cuda_vision_planes (&frame, NULL, 16),
                 to = gst_cuda_vision_planes_at (still->data, &info, NULL, 16);

  cuv_copy_c (NULL, &from, &to);
  gst_video_frame_unmap (&frame);
  return still;
}

/* Both versions of a JPEG are one allocation. `yuv` may be empty. */
static GstCudaVisionStill *
copy_pictures (const GstCudaVisionPicture *picture, const GstCudaVisionPicture *yuv)
{
  GstCudaVisionStill *still = gst_cuda_vision_still_new (&picture->info);
  const gsize size = GST_ROUND_UP_16 (sizeof *still + picture->info.size);

  if (yuv->data) {
    still = g_realloc (still, size + sizeof *still + yuv->info.size);
    still->yuv = (GstCudaVisionStill *) ((guint8 *) still + size);
    *still->yuv = (GstCudaVisionStill){ .info = yuv->info };
    memcpy (still->yuv->data, yuv->data, yuv->info.size);
  }
  still->padding = picture->padding;
  memcpy (still->data, picture->data, picture->info.size);
  return still;
}

static GstCudaVisionStill *
read_file (const gchar *path, GError **error)
{
  g_auto (GstCudaVisionPicture) picture = { 0 }, yuv = { 0 };

  if (gst_cuda_vision_read_picture (&picture, path, FALSE, error) &&
      (!picture.is_ycbcr || gst_cuda_vision_read_picture (&yuv, path, TRUE, error)))
    return copy_pictures (&picture, &yuv);

  g_autoptr (GstSample) sample = *error ? NULL : decode_first_frame (path, error);
  return sample ? copy_sample (sample, error) : NULL;
}

gpointer
gst_cuda_vision_read_still (const gchar *path, GError **error)
{
  g_autoptr (GError) cause = NULL;
  /* Opening a pipe would block. */
  const gboolean is_file = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  GstCudaVisionStill *still = is_file ? read_file (path, &cause) : NULL;

  if (!still)
    g_set_error (error, GST_RESOURCE_ERROR,
        is_file ? GST_RESOURCE_ERROR_READ : GST_RESOURCE_ERROR_NOT_FOUND,
        "cannot read an image from \"%s\": %s", path,
        cause ? cause->message : "there is no such file");
  return still;
}

gboolean
gst_cuda_vision_check_still_size (const gchar *property, const GstCudaVisionStill *still,
    const GstVideoInfo *stream, GError **error)
{
  return !still || (still->info.width == stream->width && still->info.height == stream->height) ||
      GST_CUDA_VISION_REFUSE (error, "%s: the image is %dx%d, but the stream is %dx%d", property,
          still->info.width, still->info.height, stream->width, stream->height);
}

gboolean
gst_cuda_vision_check_reference_size (
    const GstCudaVisionStill *still, const GstVideoInfo *stream, GError **error)
{
  return gst_cuda_vision_check_still_size ("reference-file", still, stream, error);
}

gboolean
gst_cuda_vision_still_exceeds (
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth)
{
  if (still->padding || still->info.finfo != stream->finfo)
    return FALSE;
  for (gsize i = 1; i < still->info.size; i += 2)
    if (still->data[i] >> (bit_depth - 8))
      return TRUE;
  return FALSE;
}

static gint
depth_of (
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth, gboolean scaled)
{
  if (still->info.finfo != stream->finfo)
    return 16;
  if (still->padding)
    return bit_depth == 16 - still->padding ? bit_depth : 16;
  return scaled || gst_cuda_vision_still_exceeds (still, stream, bit_depth) ? 16 : bit_depth;
}

static CuvImage
colors_at (gconstpointer data, const GstVideoInfo *info, gint bit_depth)
{
  const CuvImage planes = gst_cuda_vision_planes_at ((gpointer) data, info, NULL, bit_depth);
  CuvImage components = gst_cuda_vision_components (info, &planes);

  components.n_planes = MIN (components.n_planes, 3);
  return components;
}

/* jpegdec makes 4:2:0 of any sampling, from the even columns and odd rows of chroma. A JPEG is to
 * match the stream that it was saved from. */
static const CuvTaps jpegdec_taps[] = { { 1, 0, { { 0, 4, 0 }, { 0, 4, 0 } } },
  { 1, 0, { { 0, 0, 4 }, { 0, 0, 4 } } } };

static gboolean
is_from_jpeg (const GstVideoInfo *info)
{
  return info->chroma_site == GST_VIDEO_CHROMA_SITE_JPEG &&
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 &&
      info->colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT601;
}

static bool
upload (CuvRunner *runner, const GstCudaVisionStill *still, gint depth, const CuvColor *out,
    const GstVideoInfo *info, gpointer device)
{
  const CuvColor in = gst_cuda_vision_color (&still->info, depth);
  /* Alpha is opaque. */
  g_autofree guint8 *converted = memset (g_malloc (info->size), 0xff, info->size);
  const CuvImage to = colors_at (converted, info, out->depth);
  CuvImage from = colors_at (still->data, &still->info, depth);
  CuvRunner host = { 0 };
  CuvConvert params;

  if (depth == 16 - still->padding)
    from.plane[0].shift += still->padding;
  cuv_convert_plan (&params, &in, out, false);
  for (gint axis = 0; axis < 2; axis++)
    if (is_from_jpeg (&still->info) && is_from_jpeg (info) && out->halved[axis] && !in.halved[axis])
      params.to_chroma[axis] = jpegdec_taps[axis];
  const bool ok = cuv_convert_c (&host, &params, &from, &to) || cuv_fail (runner, "%s", host.error);
  cuv_release (&host);
  return ok &&
      cuv_upload (runner, device, converted, info->size, "for a new template or reference image");
}

bool
gst_cuda_vision_still_planes (CuvRunner *runner, GstCudaVisionStillCache *cache,
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth,
    const CuvRect *rect, CuvImage *planes)
{
  const CuvColor color = gst_cuda_vision_color (stream, bit_depth);
  const gint source[] = { still->serial, GST_VIDEO_INFO_FORMAT (stream), bit_depth,
    stream->colorimetry.matrix, stream->colorimetry.range, stream->chroma_site, cache->scaled };
  const CuvKey key[] = { { source, sizeof source } };
  const GstVideoInfo info =
      gst_cuda_vision_info_at_size (stream, still->info.width, still->info.height);

  gpointer device = CUV_CACHE_OPEN (runner, &cache->picture, info.size, key);
  if (!device)
    return false;

  if (!cache->picture.valid) {
    if (still->yuv && color.model != CUV_MODEL_RGB)
      still = still->yuv;
    cache->changed = TRUE;
    cache->luma.data = NULL;
    cache->picture.valid = upload (
        runner, still, depth_of (still, stream, bit_depth, cache->scaled), &color, &info, device);
  }
  *planes = gst_cuda_vision_planes_at (device, &info, rect, bit_depth);
  return cache->picture.valid;
}

bool
gst_cuda_vision_still_luma (CuvRunner *runner, GstCudaVisionStillCache *cache,
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth, CuvPlane *luma)
{
  CuvImage planes;

  if (!gst_cuda_vision_still_planes (runner, cache, still, stream, bit_depth, NULL, &planes))
    return false;
  if (cache->luma.data)
    *luma = cache->luma;
  else if (!gst_cuda_vision_luma (runner, &cache->luma_buffer, stream, &planes, luma))
    return false;
  cache->luma = *luma;
  return true;
}
