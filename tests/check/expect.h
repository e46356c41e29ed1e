/* For checks of measurements: comparisons that print both values, and go on. */
#pragma once

#include <math.h>

#include "check.h"

typedef struct {
  Check *check;
  const Format *format;
  Fill fill;
  const char *settings;
  const char *other; /* Who is checked against C: "CUDA" or "NPP". */
} Comparison;

/* Counts a failure, and prints the first two of each kind, so that no kind hides another. */
static inline void
report_failure (const Comparison *at, const char *kind, const char *problem)
{
  static GData *printed;
  g_autofree char *key = g_strconcat (at->other, kind, NULL);
  const int times = GPOINTER_TO_INT (g_datalist_get_data (&printed, key));

  at->check->failures++;
  g_datalist_set_data (&printed, key, GINT_TO_POINTER (times + 1));
  if (times < 2)
    g_print ("  case %d, %s %dx%d, fill %d, %s: %s\n", at->check->index, at->format->name,
        at->check->width, at->check->height, at->fill, at->settings, problem);
}

static inline bool
expect_near (
    const Comparison *at, const char *what, int index, double c, double other, double tolerance)
{
  record_output (&other, sizeof other);
  if (fabs (c - other) <= tolerance)
    return true;

  g_autofree char *problem =
      g_strdup_printf ("%s %d: C %.17g, %s %.17g", what, index, c, at->other, other);
  report_failure (at, what, problem);
  return false;
}

/* A double cannot hold all 64 bits. */
static inline bool
expect_equal (const Comparison *at, const char *what, int index, uint64_t c, uint64_t other)
{
  record_output (&other, sizeof other);
  return c == other || expect_near (at, what, index, (double) c, (double) other, -1);
}

/* Runs a peer on the CUDA runner. A refusal is a failure. */
static inline bool
expect_peer (Comparison *at, Operation peer, const void *query, const Picture *src)
{
  CuvRunner *runner = at->check->device;

  at->other = "NPP";

  const bool ok = peer (runner, query, &src->device, NULL);

  if (!ok)
    report_failure (at, runner->error, runner->error);
  return ok;
}

static inline void
expect_success (const Check *check, bool ok)
{
  if (!ok)
    g_error ("%s%s", check->host->error, check->device->error);
}

/* A format whose first plane is all that an operation on luma takes. */
static inline const Format *
pick_luma_format (Check *check)
{
  static const Format *const formats[] = { &gray8, &gray8, &gray8, &gray12, &gray16, &p010 };

  return CHECK_ONE_OF (check, formats);
}
