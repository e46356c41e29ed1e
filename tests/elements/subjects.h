/* The table of all elements, for the tests that each of them must pass. */
#pragma once

#include "rig.h"

typedef struct {
  const gchar *name;
  /* Ends in the output, and names the element "it". Its output depends on no earlier frame. The
   * source has none, and comes last. */
  const gchar *description;
  /* Two sets of values for the same properties. */
  const gchar *settings[2];
  const gchar *file_property;
} Subject;

#define MAX_SUBJECTS 16
extern const Subject subjects[MAX_SUBJECTS]; /* Ends in one without a name. */

typedef void (*SubjectTest) (const Subject *subject);
typedef enum {
  ON_CPU = 1 << 0,
  ON_GPU = 1 << 1,
  ON_BOTH = ON_CPU | ON_GPU,
  WITH_SOURCE = 1 << 2,
  APART = 1 << 3, /* Each subject has a path, and so a process, of its own. */
} SubjectFlags;

void add_subject_test (const gchar *name, SubjectTest test, SubjectFlags flags);
#define ADD_SUBJECT_TEST(test, flags) add_subject_test (#test, test, flags)

/* Sets "name=value name=value" as one change. */
void apply_settings (GstElement *element, const gchar *settings);

/* The picture, and the results of "it" but for those that tell of time, are the same. */
gboolean same_output (const GstCaps *caps, GstBuffer *a, GstBuffer *b);
/* The output for `input` is what a new instance makes of it. */
void expect_as_new (const Subject *subject, Rig *rig, const gchar *caps, GstBuffer *input);
