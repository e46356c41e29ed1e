#include "player.h"

#define POLL (20 * GST_MSECOND)
#define SINK "appsink name=sink sync=false max-buffers=1 enable-last-sample=false"

/* In GStreamer 1.22.0, an appsink that starts again still has its last frame and its end. */
static void
renew_sink (Player *player)
{
  g_autoptr (GstPad) output = gst_pad_get_peer (player->sink->sinkpads->data);

  gst_element_set_state (player->sink, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (player->pipeline), player->sink);
  gst_object_unref (player->sink);
  player->sink = parse (SINK, TRUE);
  gst_bin_add (GST_BIN (player->pipeline), player->sink);
  g_assert_cmpint (gst_pad_link (output, player->sink->sinkpads->data), ==, GST_PAD_LINK_OK);
}

Player *
player_new (const Subject *subject, const gchar *source)
{
  g_autofree gchar *description = g_strdup_printf ("fringesrc name=%s period=%d %s ! %s ! " SINK,
      subject->description ? "source" : "it", FRINGE_PERIOD, source,
      subject->description ? subject->description : "identity");
  Player *player = g_new0 (Player, 1);

  player->pipeline = parse (description, TRUE);
  /* The errors of stopping count too. */
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (player->pipeline), FALSE);
  player->element = gst_bin_get_by_name (GST_BIN (player->pipeline), "it");
  player->sink = gst_bin_get_by_name (GST_BIN (player->pipeline), "sink");
  return player;
}

static void
read_bus (Player *player)
{
  GstMessageType type;

  for (gchar *text; (text = pop_problem (GST_ELEMENT_BUS (player->pipeline), 0, &type));
       g_free (text)) {
    if (type == GST_MESSAGE_WARNING && player->warnings++ == 0)
      g_test_message ("%s", text);
    if (type == GST_MESSAGE_ERROR && !player->error)
      player->error = g_strdup (text);
  }
}

void
player_free (Player *player)
{
  player_set_state (player, GST_STATE_NULL);
  g_assert_cmpuint (player->warnings, ==, 0);
  gst_object_unref (player->element);
  gst_object_unref (player->sink);
  gst_object_unref (player->pipeline);
  g_free (player);
}

void
player_set_state (Player *player, GstState state)
{
  gst_element_set_state (player->pipeline, state);

  const GstStateChangeReturn change =
      gst_element_get_state (player->pipeline, NULL, NULL, PATIENCE);
  read_bus (player);
  g_assert_cmpstr (player->error, ==, NULL);
  g_assert_cmpint (change, ==, GST_STATE_CHANGE_SUCCESS);
  if (state <= GST_STATE_READY)
    renew_sink (player);
}

GstSample *
player_try_pull (Player *player)
{
  GstSample *sample = NULL;
  gboolean ended = FALSE;

  /* Frames that came before an error are still handed out. */
  for (GstClockTime waited = 0; !sample && !ended; waited += POLL) {
    g_assert_cmpuint (waited, <, PATIENCE);
    g_signal_emit_by_name (player->sink, "try-pull-sample", POLL, &sample);
    g_object_get (player->sink, "eos", &ended, NULL);
    ended |= player->error != NULL;
    read_bus (player);
  }
  return sample;
}

GstSample *
player_pull (Player *player)
{
  GstSample *sample = player_try_pull (player);

  g_assert_cmpstr (player->error, ==, NULL);
  g_assert_nonnull (sample);
  return sample;
}

GPtrArray *
play_straight (const Subject *subject, const gchar *source, guint frames)
{
  g_autoptr (Player) player = player_new (subject, source);
  GPtrArray *samples = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);

  player_set_state (player, GST_STATE_PLAYING);
  while (samples->len < frames)
    g_ptr_array_add (samples, player_pull (player));
  return samples;
}

gboolean
same_sample (GstSample *a, GstSample *b)
{
  return same_output (
      gst_sample_get_caps (a), gst_sample_get_buffer (a), gst_sample_get_buffer (b));
}

void
player_expect (Player *player, GPtrArray *straight, guint first, guint count)
{
  g_assert_cmpuint (first + count, <=, straight->len);
  for (guint i = first; i < first + count; i++) {
    g_autoptr (GstSample) sample = player_pull (player);

    g_assert_cmpuint (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), ==, i * FRAME_TIME);
    g_assert_true (same_sample (straight->pdata[i], sample));
    /* Else a stale frame would pass. */
    g_assert_false (i > 0 && same_sample (straight->pdata[i - 1], sample));
  }
}

void
player_expect_end (Player *player)
{
  g_assert_null (player_try_pull (player));
  g_assert_cmpstr (player->error, ==, NULL);
}

void
player_forgive (Player *player)
{
  gst_element_set_state (player->pipeline, GST_STATE_NULL);
  read_bus (player);
  g_clear_pointer (&player->error, g_free);
  player->warnings = 0;
  renew_sink (player);
}
