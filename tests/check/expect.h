/* For checks of measurements: comparisons that print both values, and go on. */
#pragma once

#include <math.h>

#include "check.h"

typedef struct {
  Check *check;
  const Format *format;
  Fill fill;
  const char *settings;
  const char *other; /* Who is held to C: "CUDA" or "NPP". */
} Comparison;

static inline bool
expect_near (
    const Comparison *at, const char *what, int index, double c, double other, double tolerance)
{
  if (fabs (c - other) <= tolerance)
    return true;

  g_autofree char *problem =
      g_strdup_printf ("%s %d: C %.17g, %s %.17g", what, index, c, at->other, other);
  check_fail (at->check, at->format, at->fill, at->settings, problem);
  return false;
}

/* A double cannot hold all 64 bits. */
static inline bool
expect_equal (const Comparison *at, const char *what, int index, uint64_t c, uint64_t other)
{
  return c == other || expect_near (at, what, index, (double) c, (double) other, -1);
}

/* Runs a peer on the CUDA runner, whose scratch memory it takes over. A refusal is a failure. */
static inline bool
expect_peer (Comparison *at, Operation peer, const void *query, const Picture *src)
{
  CuvRunner *runner = &at->check->cuda;

  at->other = "NPP";
  runner->primed = false;
  const bool ok = peer (runner, query, &src->device, NULL);
  runner->primed = false;
  if (!ok)
    check_fail (at->check, at->format, at->fill, at->settings, runner->error);
  return ok;
}

static inline void
expect_success (const Check *check, bool ok)
{
  if (!ok)
    g_error ("%s%s", check->c.error, check->cuda.error);
}

/* A format whose first plane is all that an operation on luma takes. */
static inline const Format *
pick_luma_format (Check *check)
{
  static const Format *const formats[] = { &gray8, &gray8, &gray8, &gray12, &gray16, &p010 };

  return CHECK_ONE_OF (check, formats);
}
