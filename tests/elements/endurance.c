/* Every element over many frames, many starts, and many pipelines. */
#include <malloc.h>

#include "player.h"

/* Changes. */

#define STILL_SOURCE "scene=flat angle=5 ! " RAW ("GRAY8", 32, 24)
#define FRAMES 10000
/* Changes rest around the one bad value of each round, so that it is the only one pending. */
#define ROUND 100
#define RESTING 20

typedef struct {
  const Subject *subject;
  Player *player;
  GstSample *want[2];
  guint seen[2];
} Changing;

static void
capture (GstElement *element)
{
  if (g_signal_lookup ("capture-template", G_OBJECT_TYPE (element)))
    g_signal_emit_by_name (element, "capture-template", 8, 8, 6, 6);
  if (g_signal_lookup ("capture-reference", G_OBJECT_TYPE (element)))
    g_signal_emit_by_name (element, "capture-reference");
}

static Player *
play_with (const Subject *subject, const gchar *settings)
{
  Player *player = player_new (subject, STILL_SOURCE);

  apply_settings (player->element, settings);
  capture (player->element);
  player_set_state (player, GST_STATE_PLAYING);
  return player;
}

static void
read_properties (GstElement *element)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++) {
    g_auto (GValue) value = G_VALUE_INIT;

    g_object_get_property (G_OBJECT (element), pspecs[i]->name, &value);
  }
}

static gboolean
has_roi (const Subject *subject)
{
  return strstr (subject->settings[0], "roi=") != NULL;
}

/* Taking a frame wakes the streaming thread, so what follows runs beside its work on the next. */
static void
step (Changing *self, guint frame)
{
  const Subject *subject = self->subject;
  g_autoptr (GstSample) sample = player_pull (self->player);
  GstElement *element = self->player->element;

  if (frame % ROUND == ROUND - RESTING / 2 && has_roi (subject))
    apply_settings (element, "roi=99,99,1,1");
  for (guint i = 0; frame % ROUND < ROUND - RESTING && frame % 4 == 0 && i < 3; i++)
    apply_settings (element, subject->settings[(frame / 4 + i) % 2]);
  if (frame % 10 == 0) {
    read_properties (element);
    capture (element);
  }
  /* Reading every frame would hold a shared GPU up. */
  if (frame % 7 == 0) {
    const gboolean second = same_sample (self->want[1], sample);

    if (same_sample (self->want[0], sample) == second)
      g_error ("Frame %u of %s has %s settings", frame, subject->name, second ? "both" : "mixed");
    self->seen[second]++;
  }
}

/* CI also runs this one under ThreadSanitizer. */
static void
properties_change_during_10000_frames (void)
{
  g_autofree Changing *all = g_new0 (Changing, n_subjects);
  guint count = 0;

  for (const Subject *subject = subjects; subject->name; subject++) {
    Changing *self = &all[count++];

    self->subject = subject;
    for (gint i = 0; i < 2; i++) {
      g_autoptr (Player) steady = play_with (subject, subject->settings[i]);

      self->want[i] = player_pull (steady);
    }
    self->player = play_with (subject, subject->settings[0]);
  }
  for (guint frame = 0; frame < FRAMES; frame++)
    for (guint i = 0; i < count; i++)
      step (&all[i], frame);
  for (Changing *self = all; self < all + count; self++) {
    g_assert_cmpuint (self->player->warnings, ==, has_roi (self->subject) ? FRAMES / ROUND : 0);
    self->player->warnings = 0;
    player_free (self->player);
    for (gint i = 0; i < 2; i++) {
      g_assert_cmpuint (self->seen[i], >, 0);
      gst_sample_unref (self->want[i]);
    }
  }
}

/* Starts. */

#define CYCLES 200
#define SHORT_SOURCE "num-buffers=3 " MOVING_GRAY (64, 48)

static gsize
heap_in_use (void)
{
  const struct mallinfo2 heap = mallinfo2 ();

  return heap.uordblks + heap.hblkhd;
}

/* Two streams run to their end, and two are cut short. */
static void
start_four_times (const Subject *subject, GPtrArray *straight)
{
  g_autoptr (Player) player = player_new (subject, SHORT_SOURCE);

  for (guint i = 0; i < 4; i++) {
    player_set_state (player, GST_STATE_PLAYING);

    g_autoptr (GstSample) first = player_pull (player);
    const GstStructure *result = result_of (gst_sample_get_buffer (first), "it");
    g_assert_true (same_sample (straight->pdata[0], first));
    g_assert_true (!result || FIELD (uint64, result, "frame") == 0);
    if (i % 2 == 0) {
      player_expect (player, straight, 1, 2);
      player_expect_end (player);
    }
    player_set_state (player, i < 2 ? GST_STATE_READY : GST_STATE_NULL);
  }
}

/* tests/pipelines/test_traffic.py runs it again, to watch the device's memory. */
static void
restarts_200_times (const Subject *subject)
{
  g_autoptr (GPtrArray) straight = play_straight (subject, SHORT_SOURCE, 3);
  gsize least[5] = { 0 }; /* In each fifth of the run. Caches fill during the first. */

  for (guint cycle = 0; cycle < CYCLES; cycle += 4) {
    gsize *fifth = &least[cycle * 5 / CYCLES];

    start_four_times (subject, straight);
    *fifth = MIN (*fifth ? *fifth : G_MAXSIZE, heap_in_use ());
  }
  g_test_message ("The heap went from %zu to %zu bytes", least[1], least[4]);
  /* Not under a sanitizer or CUPTI. The driver's own records take less than a frame a start. */
  if (g_getenv ("CUDAVISION_EXACT_HEAP"))
    g_assert_cmpuint (least[4], <, least[1] + (g_str_equal (backend, "cuda") ? 256 : 16) * 1024);
}

/* Nothing has mapped these frames, or the arrays in their metas, when their context is let go. */
static void
buffers_outlive_their_pipeline (void)
{
  g_autofree GPtrArray **kept = g_new0 (GPtrArray *, n_subjects);

  for (const Subject *subject = subjects; subject->name; subject++)
    kept[subject - subjects] = play_straight (subject, MOVING, 2);
  drop_shared_context ();
  for (const Subject *subject = subjects; subject->name; subject++) {
    g_autoptr (GPtrArray) orphans = kept[subject - subjects];
    g_autoptr (Player) player = player_new (subject, MOVING);

    g_test_message ("%s", subject->name);
    player_set_state (player, GST_STATE_PLAYING);
    player_expect (player, orphans, 0, 2);
  }
}

/* Pipelines. */

#define PIPELINES 32

typedef struct {
  const Subject *subject;
  GPtrArray *straight;
  gint *playing;
} Lane;

static gpointer
run_lane (gpointer data)
{
  const Lane *lane = data;
  g_autoptr (Player) player = player_new (lane->subject, MOVING);

  player_set_state (player, GST_STATE_PLAYING);
  g_atomic_int_inc (lane->playing);
  while (g_atomic_int_get (lane->playing) < PIPELINES)
    g_usleep (1000);
  player_expect (player, lane->straight, 0, lane->straight->len);
  return NULL;
}

static void
pipelines_run_32_at_once (void)
{
  const Subject *subject = subjects;
  GThread *threads[PIPELINES];
  Lane lanes[PIPELINES];
  gint playing = 0;

  for (gint i = 0; i < PIPELINES; i++, subject = subject[1].name ? subject + 1 : subjects)
    lanes[i] = (Lane){ subject, play_straight (subject, MOVING, 16), &playing };
  for (gint i = 0; i < PIPELINES; i++)
    threads[i] = g_thread_new (lanes[i].subject->name, run_lane, &lanes[i]);
  for (gint i = 0; i < PIPELINES; i++) {
    g_thread_join (threads[i]);
    g_ptr_array_unref (lanes[i].straight);
  }
}

void
add_endurance_tests (void)
{
  ADD_TEST (properties_change_during_10000_frames);
  ADD_SUBJECT_TEST (restarts_200_times, ON_BOTH | WITH_SOURCE | APART);
  ADD_TEST (buffers_outlive_their_pipeline);
  ADD_TEST (pipelines_run_32_at_once);
}
