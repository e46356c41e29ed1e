/* cudanv12convert: converts between YUV, RGB and gray, without scaling.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! video/x-raw,format=NV12 ! cudanv12convert \
 *     ! video/x-raw,format=BGR ! fakesink
 */
#include "convert/convert.h"
#include "common/base/filter.h"
#include "common/video/caps.h"

#define SINK_FORMATS GST_CUDA_VISION_FORMATS ", YUY2, UYVY"
#define SRC_FORMATS GST_CUDA_VISION_RGB ", NV12, " GST_CUDA_VISION_GRAY

typedef enum {
  UPSAMPLING_NEAREST,
  UPSAMPLING_BILINEAR
} Upsampling;

G_DECLARE_FINAL_TYPE (
    GstCudaNv12Convert, gst_cuda_nv12_convert, GST, CUDA_NV12_CONVERT, GstCudaVisionFilter)

struct _GstCudaNv12Convert {
  GstCudaVisionFilter parent;
  GstVideoColorMatrix matrix; /* UNKNOWN follows the caps, as does the range's. */
  GstVideoColorRange range;
  Upsampling upsampling;
  CuvConvert params;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudanv12convert, GstCudaNv12Convert, gst_cuda_nv12_convert, GST_TYPE_CUDA_VISION_FILTER)

static void
widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (caps, i), "format", "colorimetry", "chroma-site", NULL);
}

/* An encoder lists NV12 first, and takes RGB only in 32 bits. It would convert that back itself. */
static gboolean
feeds_encoder (GstCudaVisionFilter *filter)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (filter);
  g_autoptr (GstCaps) ours = gst_pad_get_pad_template_caps (pad);
  /* A filter on the query would put the formats in its own order. */
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (pad, NULL);
  g_autoptr (GstCaps) caps = gst_caps_intersect_full (peer, ours, GST_CAPS_INTERSECT_FIRST);

  if (gst_caps_is_empty (caps) || gst_cuda_vision_caps_prefer (&caps, "format", "RGB") ||
      gst_cuda_vision_caps_prefer (&caps, "format", "BGR"))
    return FALSE;
  caps = gst_caps_fixate (caps);
  return g_strcmp0 (
             gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), "NV12") == 0;
}

/* RGB unless downstream wants something else, losing as little as it allows. */
static GstVideoFormat
choose_format (GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps **caps)
{
  const gboolean gray = GST_VIDEO_INFO_IS_GRAY (in), deep = GST_VIDEO_INFO_COMP_DEPTH (in, 0) > 8;
  const gchar *encoded = feeds_encoder (filter) ? "NV12, " : "";
  g_autofree gchar *list = g_strconcat (gray ? "" : encoded,
      GST_VIDEO_INFO_IS_YUV (in) ? "RGB" : GST_VIDEO_INFO_NAME (in),
      GST_VIDEO_INFO_HAS_ALPHA (in) ? ", RGBA, BGRA" : "", gray ? ", GRAY8, " : ", ", encoded,
      GST_CUDA_VISION_RGB ", NV12, ", deep ? "GRAY16_LE, " : "", GST_CUDA_VISION_GRAY, NULL);
  g_auto (GStrv) formats = g_strsplit (list, ", ", -1);

  for (gchar **format = formats; *format; format++)
    if (gst_cuda_vision_caps_prefer (caps, "format", *format))
      return gst_video_format_from_string (*format);
  return GST_VIDEO_FORMAT_UNKNOWN;
}

static GstCaps *
choose_output (GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps *candidates)
{
  GstCaps *caps = gst_caps_ref (candidates);
  const GstVideoFormat format = choose_format (filter, in, &caps);
  GstVideoInfo out;

  /* Only a source pad with no peer can be offered an input-only format. */
  if (format == GST_VIDEO_FORMAT_UNKNOWN) {
    caps = gst_caps_make_writable (caps);
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, "NV12", NULL);
    return caps;
  }

  /* YUV keeps its tags. Otherwise matrix and range are the usual ones for the format. */
  gst_video_info_set_format (&out, format, in->width, in->height);
  if (GST_VIDEO_INFO_IS_YUV (in) && GST_VIDEO_INFO_IS_YUV (&out))
    out.colorimetry = in->colorimetry;
  if (in->colorimetry.transfer && in->colorimetry.primaries) {
    out.colorimetry.transfer = in->colorimetry.transfer;
    out.colorimetry.primaries = in->colorimetry.primaries;
  }

  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&out.colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (in->chroma_site);
  if (colorimetry)
    gst_cuda_vision_caps_prefer (&caps, "colorimetry", colorimetry);
  if (site && GST_VIDEO_INFO_IS_YUV (in) && GST_VIDEO_INFO_IS_YUV (&out))
    gst_cuda_vision_caps_prefer (&caps, "chroma-site", site);
  return caps;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaNv12Convert *self = GST_CUDA_NV12_CONVERT (filter);

  if (!filter->negotiated)
    return TRUE;

  GstVideoInfo in_info = filter->in_info;
  if (self->matrix)
    in_info.colorimetry.matrix = self->matrix;
  if (self->range)
    in_info.colorimetry.range = self->range;

  const CuvColor in = gst_cuda_vision_color (&in_info, filter->bit_depth);
  const CuvColor out = gst_cuda_vision_color (&filter->out_info, filter->bit_depth);
  cuv_convert_plan (&self->params, &in, &out, self->upsampling == UPSAMPLING_BILINEAR);
  filter->passthrough = filter->in_info.finfo == filter->out_info.finfo &&
      in.limited == out.limited &&
      (in.model != CUV_MODEL_YUV ||
          (in.kr == out.kr && in.cosited[0] == out.cosited[0] && in.cosited[1] == out.cosited[1]));
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  const CuvConvert *params = &GST_CUDA_NV12_CONVERT (filter)->params;
  const CuvImage from = gst_cuda_vision_components (&filter->in_info, src);
  CuvImage to = gst_cuda_vision_components (&filter->out_info, dst);

  /* The x of RGBx and BGRx is written like alpha, for the readers that take it as such. */
  if (to.plane[0].channels == 4) {
    to.plane[3] = dst->plane[0];
    to.plane[3].data += 3;
    to.n_planes = 4;
  }
  return filter->interlaced ? cuv_convert_fields (runner, params, &from, &to)
                            : CUV_RUN (cuv_convert, runner, params, &from, &to);
}

static void
gst_cuda_nv12_convert_init (GstCudaNv12Convert *self)
{
}

static void
gst_cuda_nv12_convert_class_init (GstCudaNv12ConvertClass *klass)
{
  static const GEnumValue matrices[] = {
    { GST_VIDEO_COLOR_MATRIX_UNKNOWN, "As the caps say", "auto" },
    { GST_VIDEO_COLOR_MATRIX_BT601, "ITU-R BT.601", "bt601" },
    { GST_VIDEO_COLOR_MATRIX_BT709, "ITU-R BT.709", "bt709" },
    { GST_VIDEO_COLOR_MATRIX_BT2020, "ITU-R BT.2020", "bt2020" },
    { 0 },
  };
  static const GEnumValue ranges[] = {
    { GST_VIDEO_COLOR_RANGE_UNKNOWN, "As the caps say", "auto" },
    { GST_VIDEO_COLOR_RANGE_16_235, "Black is 16 and white 235, at 8 bits", "limited" },
    { GST_VIDEO_COLOR_RANGE_0_255, "The whole scale", "full" },
    { 0 },
  };
  static const GEnumValue upsamplings[] = {
    { UPSAMPLING_NEAREST, "Repeat each sample, as OpenCV does", "nearest" },
    { UPSAMPLING_BILINEAR, "Interpolate between the chroma sites", "bilinear" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaNv12Convert, matrix),
      g_param_spec_enum ("matrix", "Matrix", "The matrix of a wrongly tagged YUV input",
          g_enum_register_static ("GstCudaNv12ConvertMatrix", matrices),
          GST_VIDEO_COLOR_MATRIX_UNKNOWN, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaNv12Convert, range),
      g_param_spec_enum ("range", "Range", "The range of a wrongly tagged input",
          g_enum_register_static ("GstCudaNv12ConvertRange", ranges), GST_VIDEO_COLOR_RANGE_UNKNOWN,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaNv12Convert, upsampling),
      g_param_spec_enum ("chroma-upsampling", "Chroma upsampling", "How to upsample chroma",
          g_enum_register_static ("GstCudaNv12ConvertUpsampling", upsamplings), UPSAMPLING_NEAREST,
          GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.whole_frames = TRUE;
  klass->parent_class.any_layout = TRUE;
  klass->parent_class.widen_caps = widen_caps;
  klass->parent_class.choose_output = choose_output;
  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (&klass->parent_class, SINK_FORMATS, SRC_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA colour converter",
      "Filter/Converter/Video/Hardware", "Converts YUV, RGB and gray video to RGB, gray or NV12",
      GST_CUDA_VISION_AUTHOR);
}
