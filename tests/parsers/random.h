/* What the tests of parsers share: seeded random choices, and damage to text. */
#pragma once

#include <glib.h>

#define ADD(test) g_test_add_func ("/" #test, test)
#define CASES 2000
#define PICK(low, high) g_test_rand_int_range (low, (high) + 1)
#define ONE_OF(array) (array)[PICK (0, G_N_ELEMENTS (array) - 1)]

static inline void
damage (GString *text)
{
  static const gchar pieces[] = "0123456789.,,;;-+eE/[]()#%\"' \t\r\n=x\xff";

  for (gint edits = PICK (1, 4); edits > 0 && text->len > 0; edits--) {
    const gint at = PICK (0, (gint) text->len - 1);

    if (PICK (0, 1))
      g_string_erase (text, at, 1);
    if (PICK (0, 1))
      g_string_insert_c (text, at, pieces[PICK (0, sizeof pieces - 2)]);
  }
}
