#pragma once

#include <glib.h>

/* The cells of a CuvMark for a digit, one of ".-%", or a capital that the panel's labels use.
 * Anything else is blank. */
guint32 gst_cuda_vision_glyph (gchar character);
