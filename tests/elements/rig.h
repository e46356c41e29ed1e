/* What the element tests share. */
#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#define CHAIN \
  "cudamedian @ ! cudahisteq @ mode=clahe ! cudaconvolve @ filter=sharpen ! cudastats @ ! cudanv12convert @"
/* With the input as its own reference. */
#define SELF_COMPARE(properties) \
  "tee name=t ! queue ! it.reference t. ! queue ! cudacompare @ name=it " properties
#define RAW(format, width, height) \
  "video/x-raw,framerate=25/1,format=" format ",width=" #width ",height=" #height
#define FRAME_TIME (40 * GST_MSECOND)
#define FRINGE_PERIOD 5
#define PATIENCE (60 * GST_SECOND)

/* The running test's: "cpu" or "cuda". */
extern const gchar *backend;

void add_test (const gchar *backend_name, const gchar *name, GTestFunc test);
/* It copies the data. */
void add_data_test (const gchar *backend_name, const gchar *name, GTestDataFunc test,
    gconstpointer data, gsize size);
#define ADD_CPU_TEST(test) add_test ("cpu", #test, test)
#define ADD_GPU_TEST(test) add_test ("cuda", #test, test)
#define ADD_TEST(test) (add_test ("cpu", #test, test), ADD_GPU_TEST (test))

void add_array_tests (void);
void add_bin_tests (void);
void add_buffer_tests (void);
void add_compare_tests (void);
void add_endurance_tests (void);
void add_failure_tests (void);
void add_ftp_tests (void);
void add_gate_tests (void);
void add_geometry_tests (void);
void add_gpu_tests (void);
void add_history_tests (void);
void add_lifecycle_tests (void);
void add_live_tests (void);
void add_measure_tests (void);
void add_overlay_tests (void);
void add_pairing_tests (void);
void add_property_tests (void);
void add_redact_tests (void);
void add_region_tests (void);
void add_result_tests (void);
void add_seek_tests (void);
void add_stream_tests (void);
void add_wait_tests (void);

/* A launch line as a bin or a pipeline, with each @ set to the backend and $TEMPLATE to a small
 * picture file. On the GPU it has the context that all of a test's elements share, because making
 * one is slow. */
GstElement *parse (const gchar *description, gboolean as_pipeline);
GstContext *shared_context (void);
void drop_shared_context (void);

typedef struct {
  GstHarness *harness, *reference;
  GstBus *bus;
  GstElement *element; /* The one named "it", if any. */
} Rig;

/* With out_caps NULL, the sink takes anything. */
Rig *rig_new (const gchar *description, const gchar *in_caps, const gchar *out_caps);
/* Feeds the pad "reference" from a second harness. */
void rig_add_reference (Rig *rig, const gchar *caps);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* The output for a buffer that the caller keeps a reference to, which makes it read-only. */
GstBuffer *rig_process (Rig *rig, GstBuffer *buffer);
/* The same, from a rig of its own. */
GstBuffer *process_once (const gchar *description, const gchar *caps, GstBuffer *buffer);

/* As a seek to the start would. */
void rig_flush (Rig *rig);

/* The text of the next error or warning, or NULL. */
gchar *pop_problem (GstBus *bus, GstClockTime timeout, GstMessageType *type);
/* Takes the next error or warning from the bus, which must be of that type and contain `text`. */
void rig_expect (Rig *rig, GstMessageType type, const gchar *text);
/* The same for an error that others may follow. */
void rig_expect_failure (Rig *rig, const gchar *text);

/* That element's result in the buffer's meta, or NULL. */
const GstStructure *result_of (GstBuffer *buffer, const gchar *element);
#define FIELD(type, result, name) g_value_get_##type (gst_structure_get_value (result, name))

GstVideoInfo info_of (const gchar *caps);
/* A frame of seeded noise in the default layout, with zeros in its padding. */
GstBuffer *noise (const gchar *caps, guint32 seed);
/* The frame of that number, with its time, in a stream of noisy, drifting fringes. */
GstBuffer *frame_at (const gchar *caps, guint number);
/* The path of a new temporary file with the picture in it. */
gchar *save_picture (const gchar *encoder, const gchar *caps, GstBuffer *picture);
/* Both buffers hold a picture with these caps, in any layout. */
gboolean same_picture (const gchar *caps, GstBuffer *a, GstBuffer *b);
/* The same for the rig's current output caps. */
gboolean rig_same_output (Rig *rig, GstBuffer *a, GstBuffer *b);
