/* An application with frames and a CUDA context of its own. It pushes a speckled picture through a
 * median, widens the median half way, and reads each frame's results and device pointer.
 *
 *   cc embed.c -o embed $(pkg-config --cflags --libs gstreamer-cudavision-1.0 gmodule-2.0)
 *   ./embed [cuda|cpu]
 */
#include <cudavision.h>
#include <gmodule.h>
#include <stdlib.h>

enum {
  WIDTH = 320,
  HEIGHT = 240,
  FRAMES = 6,
  SPECK = 3
};

#define PIPELINE                                                     \
  "appsrc name=in format=time"                                       \
  " caps=video/x-raw,format=GRAY8,width=%d,height=%d,framerate=25/1" \
  " ! cudamedian name=median backend=%s"                             \
  " ! cudastats name=stats backend=%s post-messages=false ! appsink name=out sync=false"

static void
require (gboolean condition, const gchar *message)
{
  if (!condition) {
    g_printerr ("%s\n", message);
    exit (1);
  }
}

/* The application's own CUDA code. It looks the driver's functions up only so that it builds
 * without the toolkit: with <cuda.h> and -lcuda they are ordinary calls. */

static GModule *driver;

static gpointer
look_up (const gchar *name)
{
  gpointer function = NULL;

  require (g_module_symbol (driver, name, &function), "The NVIDIA driver is too old.");
  return function;
}

#define CU(name, types, ...) \
  require (((int (*) types) look_up (#name)) (__VA_ARGS__) == 0, #name " failed.")

/* The new context is current in this thread. */
static gpointer
create_context (void)
{
  gpointer context;

  driver = g_module_open ("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  require (driver != NULL, "There is no NVIDIA driver. The argument \"cpu\" runs without one.");
  CU (cuInit, (guint), 0);
  CU (cuCtxCreate_v2, (gpointer *, guint, gint), &context, 0, 0);
  return context;
}

/* This is where kernels would read the frame. */
static void
use_on_device (GstSample *sample, gpointer context)
{
  GstCudaVisionFrame *frame =
      gst_cuda_vision_frame_acquire (gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
  guint8 value;

  require (frame && frame->context == context, "The frame is not in our context.");
  const guint8 *row = (guint8 *) frame->data + frame->offset[0] + HEIGHT / 2 * frame->pitch[0];
  CU (cuMemcpyDtoH_v2, (gpointer, gconstpointer, gsize), &value, row + WIDTH / 2, 1);
  g_print (", centre %d at %p on GPU %d", value, (gpointer) (row + WIDTH / 2), frame->device);
  gst_cuda_vision_frame_release (frame);
}

/* The pipeline. */

static void
check_bus (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message) {
    gst_message_parse_error (message, &error, NULL);
    require (FALSE, error->message);
  }
}

/* Gray that brightens with time, with a white speck that a 3x3 median is too small to remove. */
static void
push_frame (GstElement *source, gint index)
{
  guint8 *pixels = g_malloc (WIDTH * HEIGHT);
  GstFlowReturn flow;

  memset (pixels, 100 + index, WIDTH * HEIGHT);
  for (gint y = 0; y < SPECK; y++)
    memset (pixels + (HEIGHT / 2 - SPECK / 2 + y) * WIDTH + WIDTH / 2 - SPECK / 2, 255, SPECK);

  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (pixels, WIDTH * HEIGHT);
  GST_BUFFER_PTS (buffer) = index * GST_SECOND / 25;
  g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
  require (flow == GST_FLOW_OK, "The pipeline takes no more frames.");
}

/* A sink never hears of an error upstream, so this watches the bus while it waits. */
static GstSample *
pull_frame (GstElement *pipeline, GstElement *sink)
{
  GstSample *sample = NULL;

  while (!sample) {
    check_bus (pipeline);
    g_signal_emit_by_name (sink, "try-pull-sample", 100 * GST_MSECOND, &sample);
  }
  return sample;
}

static void
print_results (GstSample *sample)
{
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta (gst_sample_get_buffer (sample), "GstCudaVisionMeta");
  const GstStructure *stats = gst_value_get_structure (
      gst_structure_get_value (gst_custom_meta_get_structure (meta), "stats"));
  guint64 frame, sum;
  gint max;

  require (gst_structure_get (stats, "frame", G_TYPE_UINT64, &frame, "y-sum", G_TYPE_UINT64, &sum,
               "y-max", G_TYPE_INT, &max, NULL),
      "A result is missing.");
  g_print ("frame %" G_GUINT64_FORMAT " on %s: sum %" G_GUINT64_FORMAT ", max %d", frame,
      gst_structure_get_string (stats, "backend"), sum, max);
}

static void
run (const gchar *backend, gpointer context)
{
  g_autofree gchar *description = g_strdup_printf (PIPELINE, WIDTH, HEIGHT, backend, backend);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  g_autoptr (GstContext) shared =
      context && !error ? gst_cuda_vision_context_new (context, 0, &error) : NULL;

  require (!error, error ? error->message : NULL);
  if (shared)
    gst_element_set_context (pipeline, shared);

  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) median = gst_bin_get_by_name (GST_BIN (pipeline), "median");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  check_bus (pipeline);

  for (gint i = 0; i < FRAMES; i++) {
    if (i == FRAMES / 2)
      g_object_set (median, "size", 5, NULL);
    push_frame (source, i);

    g_autoptr (GstSample) sample = pull_frame (pipeline, sink);
    print_results (sample);
    if (context)
      use_on_device (sample, context);
    g_print ("\n");
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  const gchar *backend = argc > 1 ? argv[1] : "cuda";
  const gboolean cuda = g_str_equal (backend, "cuda");
  require (argc <= 2 && (cuda || g_str_equal (backend, "cpu")), "Usage: embed [cuda|cpu]");

  gpointer context = cuda ? create_context () : NULL;
  run (backend, context);
  /* Only now, when the pipeline and its buffers are gone. */
  if (context)
    CU (cuCtxDestroy_v2, (gpointer), context);
  return 0;
}
