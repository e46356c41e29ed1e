/* Times whole pipelines beside their baselines. Each case has a process to itself. */
#pragma once

#include <gst/video/video.h>

#define WARM_UP 24 /* Frames in which pools fill and elements allocate. */

/* Where the pipelines run. The CPU stands in for the GPU in the tests of this program. */
typedef struct {
  const gchar *backend, *decoder, *converter;
  const gchar *caps; /* Of frames that are on the device. */
  const gchar *name;
  gsize cache_size;
  GstContext *context;
  void (*finish) (void); /* Waits for all work on the device. */
  gboolean (*await) (GstMemory *memory); /* Until the device has written it. */
  gsize (*used_memory) (void);
  /* Copies to the device and then back, and waits. The sizes are the same in every call. */
  void (*copy) (gsize up, gsize down);
} Device;

Device open_cpu (void);
Device open_cuda (void);

typedef struct {
  gchar *clip, *chain;
  gdouble seconds;
  gint streams; /* Or 0 for the case's own number. */
  gint frames, shrink;
} Options;

extern Device device;
extern Options options;

/* Adds fields, as gst_structure_set takes them, to the case's line of JSON. */
void report (const gchar *field, ...) G_GNUC_NULL_TERMINATED;
/* Prints that line with the cause, and ends the case's process. */
G_NORETURN void fail (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Buffers that are ready in memory, which a stream pushes in a loop. */
typedef struct {
  GstCaps *caps;
  GPtrArray *buffers;
  gboolean rewritten; /* Counts as changed by the host before each push, so it must be uploaded. */
  GstBuffer *(*draw) (const GstVideoInfo *info); /* For feed_draw. */
} Feed;

Feed *feed_read_clip (const gchar *path);
/* It has no buffers until feed_draw takes them from the pool that a stream offers. */
Feed *feed_new_raw (const gchar *caps, gint width, gint height);
void feed_draw (Feed *feed, GstPad *pad, gsize bytes);
void feed_free (Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Feed, feed_free)

/* A playing pipeline from a feed to a fakesink, which runs in the thread that pushes. If it has
 * several unlinked inputs, the feed's element is named "first". */
typedef struct {
  const Feed *feed;
  gchar *description, *error;
  GstElement *pipeline;
  GstPad *pad;
  gboolean downloads; /* The sink maps each frame for the CPU. */
  gboolean waits; /* It waits until the device has written each frame. */
  gsize downloaded_size;
  gsize rotation; /* It holds so many bytes of the latest frames, so that their pool has more. */
  GQueue held;
  guint64 pushed;
  gint arrived; /* Atomic. */
} Stream;

Stream *stream_new (const Feed *feed, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
/* A decoder for a clip, and after it the chain or nothing. */
Stream *stream_new_decoding (const Feed *clip, gboolean with_chain);
void stream_push (Stream *stream);
/* Pushes until so many frames have reached the sink since the start, and waits for the device. */
void stream_reach (Stream *stream, gint frames);
void stream_free (Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, stream_free)

/* Repeats `step`, in a thread for each item. `count` says how many frames an item has finished. */
typedef struct {
  void (*step) (gpointer item);
  gint (*count) (gpointer item);
  gpointer *items;
  gint n_items;
} Work;

gdouble frames_per_second (const Work *work, gdouble seconds);
gdouble rate_of_all (Stream **streams, gint count, gdouble seconds);
gdouble used_megabytes (void);
void report_clip (const Feed *clip, gint streams);

void case_streams (void);
void case_device_frames (void);
void case_round_trip (void);
void case_conversion (void);
void case_memory (void);
void case_host_cores (void);
void case_latency (void);
void case_inspection (void);
