/* The tests that every element must pass, and what they need to know of it. Each element says that
 * in its file in subjects/. */
#pragma once

#include "rig.h"

typedef struct {
  const gchar *name;
  /* Ends in the output, and names the element "it". Its output depends on no earlier frame. A
   * source has none. */
  const gchar *description;
  /* Two sets of values for the same properties. */
  const gchar *settings[2];
  const gchar *file_property;
  /* For an element with a history: like `description`, but its second frame shows the first. */
  const gchar *with_history;
  gboolean history_outlasts_roi;
  /* The element alone, for the tests of formats, layouts and bad buffers, which feed it noise. */
  const gchar *variants[4];
  const gchar *no_variants_because;
} Subject;

/* For the settings. */
#define LEFT "roi=0,0,30,22 "
#define RIGHT "roi=2,2,30,22 "

#define ADD_SUBJECT(subject)                                       \
  __attribute__ ((constructor)) static void add_own_subject (void) \
  {                                                                \
    add_subject (&(subject));                                      \
  }
void add_subject (const Subject *subject);

extern const Subject *subjects; /* Ends in the sources, and then in one without a name. */
extern guint n_subjects;
extern const gchar *const *every_element; /* All their variants, ending in NULL. */

typedef void (*SubjectTest) (const Subject *subject);
typedef enum {
  ON_CPU = 1 << 0,
  ON_GPU = 1 << 1,
  ON_BOTH = ON_CPU | ON_GPU,
  WITH_SOURCE = 1 << 2,
  APART = 1 << 3, /* Each subject has a path, and so a process, of its own. */
  WITH_HISTORY = 1 << 4, /* Only the subjects that have one. */
} SubjectFlags;

void add_subject_test (const gchar *name, SubjectTest test, SubjectFlags flags);
#define ADD_SUBJECT_TEST(test, flags) add_subject_test (#test, test, flags)

/* Sets "name=value name=value" as one change. */
void apply_settings (GstElement *element, const gchar *settings);

/* The picture, and the results of "it" but for those that tell of time, are the same. */
gboolean same_output (const GstCaps *caps, GstBuffer *a, GstBuffer *b);
/* And so is the one result that same_output leaves out for its history. */
gboolean same_history (const GstCaps *caps, GstBuffer *a, GstBuffer *b);
/* The output for `input` is what a new instance makes of it. */
void expect_as_new (const Subject *subject, Rig *rig, const gchar *caps, GstBuffer *input);
