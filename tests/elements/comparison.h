/* A whole pipeline around cudacompare, and the count of its results. */
#pragma once

#include "rig.h"

/* No two frames of it are alike. */
#define CLIP(properties)                   \
  " videotestsrc pattern=ball " properties \
  " ! video/x-raw,format=GRAY8,width=96,height=64,framerate=30000/1001 "
#define COMPARE " ! cudacompare @ name=it ! fakesink "
#define REFERENCE " ! it.reference "
#define TIME_OF(frame) gst_util_uint64_scale (frame, 1001 * GST_SECOND, 30000)

typedef struct {
  GstElement *pipeline;
  /* Of the results since the last call of play. */
  guint64 equal, unequal, first_time;
  guint warnings;
} Run;

void run_clear (Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

#define NUMBER(structure, field) g_value_get_uint64 (gst_structure_get_value (structure, field))

/* Plays to the end, and returns the one summary. */
GstStructure *play (Run *run);
void empty_bus (Run *run);
/* The source pad of the element of that name. */
GstPad *pad_of (Run *run, const gchar *source);
