/* cudadraw and GstVideoOverlayCompositionMeta. */
#include <math.h>

#include "rig.h"

#define WIDTH 160
#define HEIGHT 90
#define SIZED(format) RAW (format, 160, 90)
#define CAPS SIZED ("BGRx")
#define DRAW "cudadraw @ name=it"
#define SIDE 40
#define PREMULTIPLIED GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA

typedef struct {
  gint x, y, width, height;
  gfloat opacity;
  GstVideoOverlayFormatFlags flags;
} Overlay;

/* The first four are not scaled. */
static const Overlay overlays[] = {
  { 11, 7, SIDE, SIDE, 1, 0 },
  { 120, 50, SIDE, SIDE, 1, PREMULTIPLIED },
  { -13, -5, SIDE, SIDE, 0.5f, 0 },
  { 141, 71, SIDE, SIDE, 0.3f, PREMULTIPLIED },
  { 20, -10, 130, 75, 1, 0 },
  { 3, 3, 31, 25, 0.8f, PREMULTIPLIED },
};
#define UNSCALED 4

/* Blue, green, red or alpha: slopes that scaling can be checked on. */
static gint
sample_of (const Overlay *overlay, gint channel, gint x, gint y)
{
  const gint slopes[] = { 6 * x, 250 - 5 * y, 20 + 2 * x + 3 * y, MIN (4 * x + 3 * y, 255) };

  return channel < 3 && overlay->flags ? (slopes[channel] * slopes[3] + 127) / 255
                                       : slopes[channel];
}

static GstVideoOverlayRectangle *
new_rectangle (const Overlay *overlay, GstVideoFormat format)
{
  guint8 *data = g_malloc (4 * SIDE * SIDE);
  g_autoptr (GstBuffer) pixels = gst_buffer_new_wrapped (data, 4 * SIDE * SIDE);

  for (gint i = 0; i < 4 * SIDE * SIDE; i++)
    data[i] = sample_of (overlay, i % 4, i / 4 % SIDE, i / 4 / SIDE);
  gst_buffer_add_video_meta (pixels, 0, format, SIDE, SIDE);

  GstVideoOverlayRectangle *rectangle = gst_video_overlay_rectangle_new_raw (
      pixels, overlay->x, overlay->y, overlay->width, overlay->height, overlay->flags);
  gst_video_overlay_rectangle_set_global_alpha (rectangle, overlay->opacity);
  return rectangle;
}

static void
attach (GstBuffer *buffer, GstVideoOverlayRectangle *rectangle)
{
  g_autoptr (GstVideoOverlayComposition) composition =
      gst_video_overlay_composition_new (rectangle);

  gst_buffer_add_video_overlay_composition_meta (buffer, composition);
}

static GstBuffer *
draw (Rig *rig, const gchar *caps, GstVideoOverlayRectangle *rectangle)
{
  g_autoptr (GstBuffer) input = noise (caps, 1);

  attach (input, rectangle);
  GstBuffer *output = rig_process (rig, input);
  g_assert_null (gst_buffer_get_video_overlay_composition_meta (output));
  return output;
}

/* Premultiplied, and interpolated between pixel centres. */
static gdouble
light_at (const Overlay *overlay, gint channel, gint x, gint y)
{
  const gdouble u = (x - overlay->x + 0.5) * SIDE / overlay->width - 0.5,
                v = (y - overlay->y + 0.5) * SIDE / overlay->height - 0.5;
  gdouble sum = 0;

  if (x < overlay->x || x >= overlay->x + overlay->width || y < overlay->y ||
      y >= overlay->y + overlay->height)
    return 0;
  for (gint i = 0; i < 4; i++) {
    const gint column = (gint) floor (u) + i % 2, row = (gint) floor (v) + i / 2;
    const gint at_x = CLAMP (column, 0, SIDE - 1), at_y = CLAMP (row, 0, SIDE - 1);
    const gint alpha = channel < 3 && !overlay->flags ? sample_of (overlay, 3, at_x, at_y) : 255;

    sum += (1 - fabs (u - column)) * (1 - fabs (v - row)) * alpha / 255 *
        sample_of (overlay, channel, at_x, at_y);
  }
  return sum * overlay->opacity;
}

static void
expect_formula (Rig *rig, const Overlay *overlay, GstVideoOverlayRectangle *rectangle)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) output = draw (rig, CAPS, rectangle);
  const gdouble tolerance = overlay->width == SIDE && overlay->height == SIDE ? 2 : 3;
  static guint8 before[4 * WIDTH * HEIGHT], after[sizeof before];

  gst_buffer_extract (input, 0, before, sizeof before);
  gst_buffer_extract (output, 0, after, sizeof after);
  for (gint i = 0; i < (gint) sizeof before; i++) {
    const gint channel = i % 4, x = i / 4 % WIDTH, y = i / 4 / WIDTH;
    const gdouble alpha = channel < 3 ? light_at (overlay, 3, x, y) / 255 : 0;
    const gdouble want = before[i] * (1 - alpha) + (alpha ? light_at (overlay, channel, x, y) : 0);

    if (fabs (after[i] - want) > (alpha ? tolerance : 0))
      g_error ("The overlay at %d,%d gives %d, not %g, in channel %d of %d,%d", overlay->x,
          overlay->y, after[i], want, channel, x, y);
  }
}

static void
expect_as_gstreamer (const gchar *caps, gint components, GstVideoOverlayRectangle *rectangle)
{
  g_autoptr (Rig) rig = rig_new (DRAW, caps, NULL);
  g_autoptr (GstVideoOverlayComposition) composition =
      gst_video_overlay_composition_new (rectangle);
  g_autoptr (GstBuffer) blended = noise (caps, 1);
  g_autoptr (GstBuffer) output = draw (rig, caps, rectangle);
  const GstVideoInfo info = info_of (caps);
  GstVideoFrame want, got;
  gint worst = 0;

  g_assert_true (gst_video_frame_map (&want, &info, blended, GST_MAP_READWRITE));
  g_assert_true (gst_video_frame_map (&got, &info, output, GST_MAP_READ));
  g_assert_true (gst_video_overlay_composition_blend (composition, &want));
  for (gint i = 0; i < components * WIDTH * HEIGHT; i++) {
    const gint c = i % components, x = i / components % WIDTH, y = i / components / WIDTH;
    const gint at = x * GST_VIDEO_INFO_COMP_PSTRIDE (&info, c);

    worst = MAX (worst,
        abs (GST_VIDEO_FRAME_COMP_DATA (&want, c)[y * GST_VIDEO_FRAME_COMP_STRIDE (&want, c) + at] -
            GST_VIDEO_FRAME_COMP_DATA (&got, c)[y * GST_VIDEO_FRAME_COMP_STRIDE (&got, c) + at]));
  }
  gst_video_frame_unmap (&want);
  gst_video_frame_unmap (&got);
  /* GStreamer rounds down at each step. */
  g_test_message ("%s: %d", caps, worst);
  g_assert_cmpint (worst, <=, 3);
}

static void
overlays_blend_as_the_formula_and_as_gstreamer (void)
{
  g_autoptr (Rig) rig = rig_new (DRAW, CAPS, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (overlays); i++) {
    g_autoptr (GstVideoOverlayRectangle) rectangle =
        new_rectangle (&overlays[i], GST_VIDEO_FORMAT_BGRA);

    expect_formula (rig, &overlays[i], rectangle);
    /* GStreamer scales between the corners, and takes halved chroma from one pixel. */
    if (i < UNSCALED) {
      expect_as_gstreamer (SIZED ("RGB"), 3, rectangle);
      expect_as_gstreamer (SIZED ("Y444") ",colorimetry=bt709", 3, rectangle);
      expect_as_gstreamer (SIZED ("NV12") ",colorimetry=bt709", 1, rectangle);
    }
  }
}

static void
expect_changes_to_show (Rig *rig)
{
  Overlay overlay = overlays[0];
  g_autoptr (GstVideoOverlayRectangle) rectangle = new_rectangle (&overlay, GST_VIDEO_FORMAT_BGRA);

  /* Neither a move nor a new size changes the seqnum. */
  for (gint i = 0; i < 8; i++) {
    expect_formula (rig, &overlay, rectangle);
    overlay.x -= 5;
    overlay.width += i == 4 ? SIDE : 0;
    overlay.opacity -= i == 5 ? 0.5f : 0;
    gst_video_overlay_rectangle_set_render_rectangle (
        rectangle, overlay.x, overlay.y, overlay.width, overlay.height);
    gst_video_overlay_rectangle_set_global_alpha (rectangle, overlay.opacity);
  }
}

/* The cache starts again several times. */
static void
expect_a_lasting_overlay_among_passing_ones (Rig *rig)
{
  g_autoptr (GstVideoOverlayRectangle) lasting = new_rectangle (overlays, GST_VIDEO_FORMAT_BGRA);

  for (gint i = 0; i < 200; i++) {
    g_autoptr (GstVideoOverlayRectangle) passing =
        new_rectangle (&(Overlay){ 0, 0, WIDTH, HEIGHT, 1, 0 }, GST_VIDEO_FORMAT_BGRA);

    gst_buffer_unref (draw (rig, CAPS, passing));
    expect_formula (rig, overlays, lasting);
  }
}

static void
expect_odd_rectangles_to_work (Rig *rig)
{
  static const Overlay unseen[] = { { WIDTH, 0, SIDE, SIDE, 1, 0 }, { 0, 0, SIDE, SIDE, 0, 0 },
    { G_MININT, G_MININT, G_MAXINT, G_MAXINT, 1, 0 }, { G_MAXINT, 0, G_MAXINT, SIDE, 1, 0 } };
  static const Overlay seen[] = { { -500000, -500000, 1000000, 1000000, 1, 0 },
    { 5, 5, 1, 1, 0.9f, 0 } };
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (unseen) + G_N_ELEMENTS (seen); i++) {
    const gboolean shows = i >= G_N_ELEMENTS (unseen);
    const Overlay overlay = shows ? seen[i - G_N_ELEMENTS (unseen)] : unseen[i];
    g_autoptr (GstVideoOverlayRectangle) rectangle =
        new_rectangle (&overlay, GST_VIDEO_FORMAT_AYUV);
    g_autoptr (GstBuffer) output = draw (rig, CAPS, rectangle);

    g_assert_cmpint (same_picture (CAPS, input, output), ==, !shows);
  }
}

static void
overlays_may_change_and_lie_anywhere (void)
{
  g_autoptr (Rig) rig = rig_new (DRAW, CAPS, NULL);

  expect_changes_to_show (rig);
  expect_a_lasting_overlay_among_passing_ones (rig);
  expect_odd_rectangles_to_work (rig);
}

static void
a_frame_with_nothing_to_draw_is_not_copied (void)
{
  g_autoptr (Rig) rig = rig_new (DRAW, CAPS, NULL);
  g_autoptr (GstVideoOverlayRectangle) rectangle = new_rectangle (overlays, GST_VIDEO_FORMAT_BGRA);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  for (gint i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) output = rig_process (rig, input);

    g_assert_true (output == input);
    expect_formula (rig, overlays, rectangle);
  }
}

static void
overlays_past_the_limit_are_refused (void)
{
  const gchar *caps = RAW ("GRAY8", 8200, 8200);
  g_autoptr (Rig) rig = rig_new (DRAW, caps, NULL);
  g_autoptr (GstVideoOverlayRectangle) rectangle =
      new_rectangle (&(Overlay){ 0, 0, 8200, 8200, 1, 0 }, GST_VIDEO_FORMAT_BGRA);
  GstBuffer *input = gst_buffer_new_wrapped (g_malloc0 (info_of (caps).size), info_of (caps).size);

  attach (input, rectangle);
  g_assert_cmpint (gst_harness_push (rig->harness, input), ==, GST_FLOW_ERROR);
  rig_expect_failure (rig, "need more than 256 MB");
}

/* Before the start, the caps are those of the cuda backend, also without a GPU. */
static gboolean
takes_cuda_memory (const gchar *description)
{
  g_autoptr (GstElement) bin = parse (description, FALSE);
  g_autoptr (GstPad) sink = gst_element_get_static_pad (bin, "sink");
  g_autoptr (GstCaps) caps = gst_caps_from_string (SIZED ("NV12"));

  gst_caps_set_features_simple (caps, gst_caps_features_from_string ("memory:CUDAMemory"));
  return gst_pad_query_accept_caps (sink, caps);
}

static void
a_clock_takes_cuda_memory_only_before_cudadraw (void)
{
  g_assert_true (takes_cuda_memory ("clockoverlay ! queue ! cudadraw"));
  g_assert_false (takes_cuda_memory ("clockoverlay ! cudamedian ! cudadraw"));
}

void
add_overlay_tests (void)
{
  ADD_TEST (overlays_blend_as_the_formula_and_as_gstreamer);
  ADD_TEST (overlays_may_change_and_lie_anywhere);
  ADD_TEST (a_frame_with_nothing_to_draw_is_not_copied);
  ADD_CPU_TEST (a_clock_takes_cuda_memory_only_before_cudadraw);
  ADD_CPU_TEST (overlays_past_the_limit_are_refused);
}
