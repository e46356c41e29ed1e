/* A digest of what a case's operations have put out, to compare two runs of the case. */
#pragma once

#include <glib.h>

/* The comparisons call this with all that they read from the side under test. */
void record_output (const void *data, size_t size);

/* These nest. The second returns the digest, to free, or NULL if nothing was recorded. */
void record_begin (void);
char *record_end (void);
