/* A subject in a whole pipeline, between fringesrc and an appsink. It runs only as far as the test
 * takes its frames, so no test depends on the machine's speed. */
#pragma once

#include "subjects.h"

/* These follow the word fringesrc. NV12 reaches the GPU backend in CUDA memory. */
#define MOVING_GRAY(width, height) "noise=4 ! " RAW ("GRAY8", width, height)
#define MOVING_NV12(width, height)                                                       \
  MOVING_GRAY (width, height)                                                            \
  " ! cudanv12convert @ ! capsfilter caps=\"video/x-raw(memory:CUDAMemory),format=NV12;" \
  "video/x-raw,format=NV12\""
#define MOVING MOVING_NV12 (64, 48)

typedef struct {
  GstElement *pipeline, *element, *sink;
  gchar *error; /* The first. The test takes it, or fails. */
  guint warnings; /* The test clears them, or fails. */
} Player;

/* It is still stopped. */
Player *player_new (const Subject *subject, const gchar *source);
void player_free (Player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Player, player_free)

/* Returns when the state has been reached. */
void player_set_state (Player *player, GstState state);
/* The next frame, or NULL at the end or after an error. */
GstSample *player_try_pull (Player *player);
GstSample *player_pull (Player *player);

/* The first frames of a run that nothing disturbs, as GstSamples. */
GPtrArray *play_straight (const Subject *subject, const gchar *source, guint frames);
gboolean same_sample (GstSample *a, GstSample *b);
/* The next frames are those of the straight run, from `first` on. */
void player_expect (Player *player, GPtrArray *straight, guint first, guint count);
void player_expect_end (Player *player);
/* Stops it, and forgets the errors and warnings so far. */
void player_forgive (Player *player);
