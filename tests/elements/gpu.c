/* What only the GPU backend has: device memory, streams and contexts. */
#include <cuda_runtime_api.h>
#include <cudavision.h>

#include "common/device/compat.h"
#include "player.h"

#define CAPS RAW ("NV12", 322, 243)
#define CUDA_MEMORY "video/x-raw(memory:CUDAMemory)"
#define CUDA_CAPS CUDA_MEMORY ",framerate=25/1,format=NV12,width=322,height=243"
#define MUST(call) g_assert_cmpint (call, ==, cudaSuccess)

static GstCudaContext *
cuda_context (void)
{
  return g_value_get_object (gst_structure_get_value (
      gst_context_get_structure (shared_context ()), GST_CUDA_CONTEXT_TYPE));
}

static GstCudaContext *
another_context (void)
{
  g_assert_cmpint (gst_cuda_vision_init_driver (), ==, CUDA_SUCCESS);
  return gst_cuda_context_new (0);
}

static GstBufferPool *
new_cuda_pool (GstCudaContext *context, GstCudaStream *stream, const gchar *caps_text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  GstBufferPool *pool = gst_cuda_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, info_of (caps_text).size, 0, 0);
  if (stream) {
    gst_buffer_pool_config_set_cuda_stream (config, stream);
  }
  g_assert_true (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

/* Plane by plane, as cudaupload and cudadownload do. Mapping CUDA memory for the CPU loses the V of
 * I420 with an odd height before GStreamer 1.24.4. */
static void
transfer (const gchar *caps, GstBuffer *plain, GstBuffer *cuda, gboolean upload)
{
  const GstVideoInfo info = info_of (caps);
  GstVideoFrame host, device;
  GstVideoFrame *from = upload ? &host : &device, *to = upload ? &device : &host;

  g_assert_true (gst_video_frame_map (&host, &info, plain, upload ? GST_MAP_READ : GST_MAP_WRITE));
  g_assert_true (gst_video_frame_map (
      &device, &info, cuda, (upload ? GST_MAP_WRITE : GST_MAP_READ) | GST_MAP_CUDA));
  g_assert_true (gst_cuda_context_push (GST_CUDA_MEMORY_CAST (device.map[0].memory)->context));
  /* The default stream waits for GStreamer's streams. */
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (&info); i++)
    MUST (cudaMemcpy2D (to->data[i], to->info.stride[i], from->data[i], from->info.stride[i],
        info.stride[i], GST_VIDEO_INFO_COMP_HEIGHT (&info, i), cudaMemcpyDefault));
  MUST (cudaStreamSynchronize (NULL));
  g_assert_true (gst_cuda_context_pop (NULL));
  gst_video_frame_unmap (&host);
  gst_video_frame_unmap (&device);
}

static GstBuffer *
to_cuda_memory (GstCudaContext *context, const gchar *caps, GstBuffer *plain)
{
  g_autoptr (GstBufferPool) pool = new_cuda_pool (context, NULL, caps);
  GstBuffer *buffer;

  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), ==, GST_FLOW_OK);
  transfer (caps, plain, buffer, TRUE);
  gst_buffer_pool_set_active (pool, FALSE);
  return buffer;
}

static GstBuffer *
on_cpu (const gchar *description, const gchar *in_caps, const gchar *out_caps, GstBuffer *input)
{
  backend = "cpu";
  g_autoptr (Rig) rig = rig_new (description, in_caps, out_caps);
  backend = "cuda";
  return rig_process (rig, input);
}

static void
expect_same_results (GstBuffer *want, GstBuffer *got)
{
  if (!result_of (want, "it"))
    return;

  g_autoptr (GstStructure) cpu = gst_structure_copy (result_of (want, "it"));
  gst_structure_set (cpu, "backend", G_TYPE_STRING, "cuda", NULL);
  g_assert_true (gst_structure_is_equal (cpu, result_of (got, "it")));
}

static gboolean
cuda_memory_holds (const gchar *format)
{
  static const gchar *const later[] = { "P012_LE", "I420_12LE", "Y444_10LE", "Y444_12LE",
    "GBR_10LE", "GBR_12LE", NULL };

  return !g_str_has_prefix (format, "GRAY") && !g_str_equal (format, "RGBA64_LE") &&
      (GST_CHECK_VERSION (1, 24, 0) || !g_strv_contains (later, format));
}

/* From and to both kinds of memory, where the formats allow it. */
static void
expect_like_cpu (
    const gchar *description, const gchar *in_format, const gchar *out_format, const gchar *size)
{
  g_autofree gchar *plain_in =
      g_strdup_printf ("video/x-raw,framerate=25/1,format=%s,%s", in_format, size);
  g_autofree gchar *cuda_in =
      g_strdup_printf (CUDA_MEMORY ",framerate=25/1,format=%s,%s", in_format, size);
  g_autofree gchar *plain_out = g_strdup_printf ("video/x-raw,format=%s", out_format);
  g_autofree gchar *cuda_out = g_strdup_printf (CUDA_MEMORY ",format=%s", out_format);
  g_autoptr (GstBuffer) plain = noise (plain_in, 1);
  g_autoptr (GstBuffer) want = on_cpu (description, plain_in, plain_out, plain);

  for (gint kinds = 0; kinds < 4; kinds++) {
    const gboolean from_cuda = kinds / 2, to_cuda = kinds % 2;
    if ((from_cuda && !cuda_memory_holds (in_format)) ||
        (to_cuda && !cuda_memory_holds (out_format)))
      continue;

    g_autoptr (Rig) rig =
        rig_new (description, from_cuda ? cuda_in : plain_in, to_cuda ? cuda_out : plain_out);
    g_autoptr (GstBuffer) input =
        from_cuda ? to_cuda_memory (cuda_context (), cuda_in, plain) : gst_buffer_ref (plain);
    g_autoptr (GstBuffer) got = rig_process (rig, input);

    g_assert_cmpint (gst_is_cuda_memory (gst_buffer_peek_memory (got, 0)), ==, to_cuda);
    g_autoptr (GstCaps) caps =
        gst_caps_make_writable (gst_pad_get_current_caps (rig->harness->sinkpad));
    gst_caps_set_features (caps, 0, NULL);
    g_autofree gchar *output = gst_caps_to_string (caps);
    g_autoptr (GstBuffer) picture = to_cuda ? noise (output, 2) : gst_buffer_ref (got);
    if (to_cuda)
      transfer (output, picture, got, FALSE);
    if (!same_picture (output, want, picture))
      g_error ("%s differs for %s to %s, %s, memory %d", description, in_format, out_format, size,
          kinds);
    expect_same_results (want, got);
  }
}

static GStrv
formats_of (const gchar *description, const gchar *pad_name)
{
  g_autoptr (GstElement) element = parse (description, TRUE);
  g_autoptr (GstCaps) caps =
      gst_pad_template_get_caps (gst_element_get_pad_template (element, pad_name));
  g_autoptr (GStrvBuilder) formats = g_strv_builder_new ();
  g_autoptr (GstCaps) one_by_one = gst_caps_normalize (gst_caps_copy (caps));

  for (guint i = 0; i < gst_caps_get_size (one_by_one); i++)
    if (!gst_caps_features_contains (gst_caps_get_features (one_by_one, i), "memory:CUDAMemory"))
      g_strv_builder_add (
          formats, gst_structure_get_string (gst_caps_get_structure (one_by_one, i), "format"));
  return g_strv_builder_end (formats);
}

static void
every_format_agrees_with_the_cpu (void)
{
  for (const gchar *const *element = every_element; *element; element++) {
    if (g_str_has_prefix (*element, "cudanv12convert"))
      continue;

    g_autofree gchar *description = g_strconcat (*element, " name=it", NULL);
    g_auto (GStrv) formats = formats_of (description, "sink");
    for (gchar **format = formats; *format; format++) {
      const gchar *output = strstr (description, "colormap=") ? "RGB" : *format;

      expect_like_cpu (description, *format, output, "width=320,height=48");
      expect_like_cpu (description, *format, output, "width=67,height=35");
    }
  }
}

static void
every_conversion_agrees_with_the_cpu (void)
{
  g_auto (GStrv) inputs = formats_of ("cudanv12convert @", "sink");
  g_auto (GStrv) outputs = formats_of ("cudanv12convert @", "src");

  for (gchar **in = inputs; *in; in++)
    for (gchar **out = outputs; *out; out++)
      expect_like_cpu ("cudanv12convert @", *in, *out, "width=67,height=35");
}

static void
dawdle (void *data)
{
  g_usleep (500);
}

/* Copies a picture on a stream, with `late` only after a delay. */
static void
produce (GstBuffer *buffer, GstBuffer *picture, cudaStream_t stream, gboolean late, gboolean wait)
{
  GstMapInfo from, to;

  g_assert_true (gst_buffer_map (picture, &from, GST_MAP_READ | GST_MAP_CUDA));
  g_assert_true (gst_buffer_map (buffer, &to, GST_MAP_WRITE | GST_MAP_CUDA));
  g_assert_cmpuint (from.size, ==, to.size);
  if (late)
    MUST (cudaLaunchHostFunc (stream, dawdle, NULL));
  MUST (cudaMemcpyAsync (to.data, from.data, to.size, cudaMemcpyDeviceToDevice, stream));
  if (wait)
    MUST (cudaStreamSynchronize (stream));
  gst_buffer_unmap (buffer, &to);
  gst_buffer_unmap (picture, &from);
}

#define PICTURES 5

/* The producer is sometimes slower than the element and sometimes faster, and recycles its buffer
 * at once. So the element has to wait for its writes, and it for the element's reads. */
static void
expect_whole_frames (const gchar *description, guint frames)
{
  g_autoptr (Rig) rig = rig_new (description, CUDA_CAPS, NULL);
  GstCudaStream *shared = gst_cuda_stream_new (cuda_context ());
  g_autoptr (GstBufferPool) pool = new_cuda_pool (cuda_context (), shared, CUDA_CAPS);
  GstBuffer *pictures[PICTURES], *want[PICTURES];
  cudaStream_t own;

  for (guint i = 0; i < PICTURES; i++) {
    g_autoptr (GstBuffer) plain = frame_at (CAPS, i);

    pictures[i] = to_cuda_memory (cuda_context (), CUDA_CAPS, plain);
    want[i] = process_once (description, CAPS, plain);
  }
  g_assert_true (gst_cuda_context_push (cuda_context ()));
  MUST (cudaStreamCreateWithFlags (&own, cudaStreamNonBlocking));
  for (guint i = 0; i < frames; i++) {
    GstBuffer *buffer;

    g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), ==, GST_FLOW_OK);
    produce (buffer, pictures[i % PICTURES], shared ? gst_cuda_stream_get_handle (shared) : own,
        i % 8 < 4, !shared);
    g_assert_cmpint (gst_harness_push (rig->harness, buffer), ==, GST_FLOW_OK);
  }
  for (guint i = 0; i < frames; i++) {
    g_autoptr (GstBuffer) got = gst_harness_pull (rig->harness);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

    g_assert_true (same_output (caps, want[i % PICTURES], got));
    g_assert_false (same_output (caps, want[(i + 1) % PICTURES], got));
  }
  MUST (cudaStreamDestroy (own));
  g_assert_true (gst_cuda_context_pop (NULL));
  for (guint i = 0; i < PICTURES; i++) {
    gst_buffer_unref (pictures[i]);
    gst_buffer_unref (want[i]);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  gst_clear_cuda_stream (&shared);
}

static void
frames_from_another_stream_are_never_stale_or_torn (const Subject *subject)
{
  expect_whole_frames (subject->description, 40);
}

static void
a_slow_filter_holds_its_producer_back (void)
{
  expect_whole_frames ("cudaconvolve @ filter=unsharp size=255 ! cudamedian @", 500);
}

/* Making a context is slow, so one serves all elements. */
static void
elements_follow_their_input_to_another_context (void)
{
  GstCudaContext *contexts[] = { cuda_context (), another_context () };

  for (const Subject *subject = subjects; subject->description; subject++) {
    g_autoptr (Rig) rig = rig_new (subject->description, CUDA_CAPS, NULL);

    g_test_message ("%s", subject->name);
    for (guint i = 0; i < 5; i++) {
      GstCudaContext *context = contexts[i < 1 || i > 2];
      g_autoptr (GstBuffer) plain = frame_at (CAPS, i);
      g_autoptr (GstBuffer) input = to_cuda_memory (context, CUDA_CAPS, plain);
      g_autoptr (GstBuffer) want = process_once (subject->description, CAPS, plain);
      g_autoptr (GstBuffer) got = rig_process (rig, input);
      g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
      GstCudaVisionFrame *frame = gst_cuda_vision_frame_acquire (got, caps);

      g_assert_true (frame->context == gst_cuda_context_get_handle (context));
      gst_cuda_vision_frame_release (frame);
      g_assert_true (same_output (caps, want, got));
    }
  }
  gst_object_unref (contexts[1]);
}

static void
history_comes_along_to_another_context (const Subject *subject)
{
  GstCudaContext *other = another_context ();
  g_autoptr (Rig) staying = rig_new (subject->with_history, CAPS, NULL);
  g_autoptr (Rig) moving = rig_new (subject->with_history, CUDA_CAPS, NULL);

  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) plain = frame_at (CAPS, i);
    g_autoptr (GstBuffer) input =
        to_cuda_memory (i % 2 ? other : cuda_context (), CUDA_CAPS, plain);
    g_autoptr (GstBuffer) want = rig_process (staying, plain);
    g_autoptr (GstBuffer) got = rig_process (moving, input);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (staying->harness->sinkpad);

    g_assert_true (same_history (caps, want, got));
  }
  gst_object_unref (other);
}

static void
the_reference_may_be_in_another_context_than_the_frames (void)
{
  GstCudaContext *other = another_context ();
  g_autoptr (Rig) rig = rig_new ("cudacompare @ name=it", CUDA_CAPS, NULL);

  rig_add_reference (rig, CUDA_CAPS);
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) plain = noise (CAPS, i);
    g_autoptr (GstBuffer) input =
        to_cuda_memory (i % 2 ? other : cuda_context (), CUDA_CAPS, plain);

    gst_harness_push (
        rig->reference, to_cuda_memory (i % 2 ? cuda_context () : other, CUDA_CAPS, plain));
    g_autoptr (GstBuffer) got = rig_process (rig, input);
    g_assert_true (same_picture (CAPS, plain, got));
    g_assert_cmpint (FIELD (int, result_of (got, "it"), "y-max-error"), ==, 0);
    g_assert_cmpint (FIELD (int, result_of (got, "it"), "v-max-error"), ==, 0);
  }
  gst_object_unref (other);
}

static void
move_ftp (guint averaged)
{
  g_autofree gchar *description = g_strdup_printf (
      "cudaftp @ name=it output-min=-4 output-max=4 reference-frames=%u", averaged);
  GstCudaContext *other = another_context ();
  g_autoptr (Rig) staying = rig_new (description, CAPS, NULL);
  g_autoptr (Rig) moving = rig_new (description, CUDA_CAPS, NULL);

  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) plain = frame_at (CAPS, i);
    g_autoptr (GstBuffer) input =
        to_cuda_memory (i % 2 ? other : cuda_context (), CUDA_CAPS, plain);
    g_autoptr (GstBuffer) want = rig_process (staying, plain);
    g_autoptr (GstBuffer) got = rig_process (moving, input);

    g_assert_cmpfloat_with_epsilon (
        FIELD (double, result_of (got, "it"), "height-mean"), i - MIN (i, averaged - 1) / 2.0, 0.1);
    g_assert_true (rig_same_output (staying, want, got));
  }
  gst_object_unref (other);
}

static void
ftp_takes_its_reference_along_to_another_context (void)
{
  move_ftp (1);
  move_ftp (2);
}

static void
cuda_memory_smaller_than_its_caps_is_an_error (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (
      subject->description, CUDA_MEMORY ",framerate=25/1,format=NV12,width=322,height=400", NULL);
  g_autoptr (GstBuffer) plain = frame_at (CAPS, 0);
  GstBuffer *input = to_cuda_memory (cuda_context (), CUDA_CAPS, plain);

  /* Only some versions' pools add it unasked. */
  if (!gst_buffer_get_video_meta (input))
    gst_buffer_add_video_meta (input, 0, GST_VIDEO_FORMAT_NV12, 322, 243);
  gst_harness_push (rig->harness, input);
  rig_expect_failure (rig, "holds NV12 322x243, but its caps say NV12 322x400");
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
}

/* Running out of memory. */

#define BLOCK_SIZE (2 << 20) /* What the driver hands out at a time. */

/* Takes all the device's memory. The last entries are single blocks. */
static GPtrArray *
take_all_memory (void)
{
  GPtrArray *taken = g_ptr_array_new ();
  void *block;

  g_assert_true (gst_cuda_context_push (cuda_context ()));
  while (taken->len < 256) {
    MUST (cudaMalloc (&block, BLOCK_SIZE));
    g_ptr_array_add (taken, block);
  }
  for (gsize size = (gsize) 1 << 36; size >= 4096; size /= 2)
    while (cudaMalloc (&block, size) == cudaSuccess)
      g_ptr_array_insert (taken, 0, block);
  g_assert_cmpint (cudaGetLastError (), ==, cudaErrorMemoryAllocation);
  g_assert_true (gst_cuda_context_pop (NULL));
  return taken;
}

static void
give_back (GPtrArray *taken, guint count)
{
  g_assert_cmpuint (count, <=, taken->len);
  g_assert_true (gst_cuda_context_push (cuda_context ()));
  while (count--)
    MUST (cudaFree (g_ptr_array_steal_index (taken, taken->len - 1)));
  g_assert_true (gst_cuda_context_pop (NULL));
}

static void
expect_lack_of_memory (const gchar *error)
{
  if (!error || !g_regex_match_simple ("out of (GPU )?memory", error, G_REGEX_CASELESS, 0))
    g_error ("The error does not name the cause: %s", error);
}

/* Each attempt has one more block, so fails at a later allocation: at the start, in negotiation, on
 * the first frame, and at last in mid-stream, because the test keeps the frames. */
static void
used_up_memory_is_an_error (const Subject *subject)
{
  g_autoptr (GPtrArray) straight = play_straight (subject, MOVING_NV12 (640, 480), 16);
  g_autoptr (GPtrArray) got = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_autoptr (Player) player = player_new (subject, MOVING_NV12 (640, 480));
  g_autoptr (GPtrArray) taken = take_all_memory ();

  for (; got->len < 2; give_back (taken, 1)) {
    g_ptr_array_set_size (got, 0);
    gst_element_set_state (player->pipeline, GST_STATE_PLAYING);
    for (GstSample *sample; got->len < 200 && (sample = player_try_pull (player));)
      g_ptr_array_add (got, sample);
    expect_lack_of_memory (player->error);
    player_forgive (player);
  }
  give_back (taken, taken->len);
  for (guint i = 0; i < MIN (got->len, straight->len); i++)
    g_assert_true (same_sample (straight->pdata[i], got->pdata[i]));
  player_set_state (player, GST_STATE_PLAYING);
  player_expect (player, straight, 0, 2);
}

static void
used_up_memory_leaves_no_room_for_a_context (void)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (
      gst_parse_launch ("videotestsrc ! cudamedian backend=cuda ! fakesink", NULL));
  g_autoptr (GPtrArray) taken = take_all_memory ();
  GstMessageType type;

  g_assert_cmpint (
      gst_element_set_state (pipeline, GST_STATE_PAUSED), ==, GST_STATE_CHANGE_FAILURE);
  g_autofree gchar *error = pop_problem (GST_ELEMENT_BUS (pipeline), 0, &type);
  expect_lack_of_memory (error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  give_back (taken, taken->len);
}

static void
plain_output_behaves_like_system_memory (void)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) want = on_cpu ("cudamedian @", CAPS, NULL, input);
  g_autoptr (GstBuffer) got = process_once ("cudamedian @", CAPS, input);
  guint8 bytes[100];

  /* A part of it, before anything has mapped it, and after its element is gone. */
  GstBuffer *part = gst_buffer_copy_region (got, GST_BUFFER_COPY_MEMORY, 1000, sizeof bytes);
  gst_buffer_extract (want, 1000, bytes, sizeof bytes);
  g_assert_cmpint (gst_buffer_memcmp (part, 0, bytes, sizeof bytes), ==, 0);
  gst_buffer_unref (part);

  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (got);
  g_assert_true (same_picture (CAPS, want, copy));

  /* What the CPU draws on it reaches the next element, along with the rest. */
  gst_buffer_memset (want, 5000, 255, 2000);
  gst_buffer_memset (got, 5000, 255, 2000);
  g_autoptr (GstBuffer) want_next = on_cpu ("cudahisteq @", CAPS, NULL, want);
  g_autoptr (GstBuffer) got_next = process_once ("cudahisteq @", CAPS, got);
  g_assert_true (same_picture (CAPS, want_next, got_next));
}

static void
applications_get_a_finished_device_pointer (void)
{
  static const gchar *const outputs[] = { CAPS, CUDA_CAPS };
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) want = on_cpu ("cudamedian @ size=7", CAPS, NULL, input);

  for (gsize i = 0; i < G_N_ELEMENTS (outputs); i++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (outputs[i]);
    Rig *rig = rig_new ("cudamedian @ size=7", CAPS, outputs[i]);
    GstBuffer *output = rig_process (rig, input);
    GstCudaVisionFrame *frame = gst_cuda_vision_frame_acquire (output, caps);

    gst_buffer_unref (output);
    rig_free (rig);
    g_assert_cmpint (frame->device, ==, 0);
    g_assert_cmpint (frame->n_planes, ==, 2);

    guint8 *bytes = g_malloc (frame->size);
    g_autoptr (GstBuffer) got = gst_buffer_new_wrapped (bytes, frame->size);
    g_assert_cmpint (CuCtxPushCurrent (frame->context), ==, CUDA_SUCCESS);
    MUST (cudaMemcpy (bytes, frame->data, frame->size, cudaMemcpyDeviceToHost));
    g_assert_true (gst_cuda_context_pop (NULL));
    gst_buffer_add_video_meta_full (got, 0, GST_VIDEO_FORMAT_NV12, 322, 243, 2,
        (gsize[4]){ frame->offset[0], frame->offset[1] }, frame->pitch);
    g_assert_true (same_picture (CAPS, want, got));
    gst_cuda_vision_frame_release (frame);
  }
}

void
add_gpu_tests (void)
{
  ADD_GPU_TEST (every_format_agrees_with_the_cpu);
  ADD_GPU_TEST (every_conversion_agrees_with_the_cpu);
  ADD_SUBJECT_TEST (frames_from_another_stream_are_never_stale_or_torn, ON_GPU);
  ADD_GPU_TEST (a_slow_filter_holds_its_producer_back);
  ADD_GPU_TEST (elements_follow_their_input_to_another_context);
  ADD_SUBJECT_TEST (history_comes_along_to_another_context, ON_GPU | WITH_HISTORY);
  ADD_GPU_TEST (the_reference_may_be_in_another_context_than_the_frames);
  ADD_GPU_TEST (ftp_takes_its_reference_along_to_another_context);
  ADD_SUBJECT_TEST (cuda_memory_smaller_than_its_caps_is_an_error, ON_GPU);
  ADD_SUBJECT_TEST (used_up_memory_is_an_error, ON_GPU);
  ADD_GPU_TEST (used_up_memory_leaves_no_room_for_a_context);
  ADD_GPU_TEST (plain_output_behaves_like_system_memory);
  ADD_GPU_TEST (applications_get_a_finished_device_pointer);
}
