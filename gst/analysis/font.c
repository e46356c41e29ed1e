#include "analysis/font.h"

#include <string.h>

#include "draw/draw.h"

/* clang-format off */
static const struct {
  const gchar *characters, *rows[CUV_MARK_CELLS];
} font[] = {
  { "0123456789.-%", {
    " ###    #   ####  ####  #  #  #####  ###  #####  ###   ###              ##  # ",
    "#  ##  ##       #     # #  #  #     #         # #   # #   #             ## #  ",
    "# # #   #    ###   ###  ##### ####  ####     #   ###   ####        ###    #   ",
    "##  #   #   #         #    #      # #   #   #   #   #     #              # ## ",
    " ###   ###  ##### ####     #  ####   ###    #    ###   ###    #         #  ## " } },
  { "ABDEGHIKMN", {
    " ###  ####  ####  #####  #### #   #  ###  #   # #   # #   # ",
    "#   # #   # #   # #     #     #   #   #   #  #  ## ## ##  # ",
    "##### ####  #   # ####  #  ## #####   #   ###   # # # # # # ",
    "#   # #   # #   # #     #   # #   #   #   #  #  #   # #  ## ",
    "#   # ####  ####  #####  #### #   #  ###  #   # #   # #   # " } },
  { "OPRSTUVXY", {
    " ###  ####  ####   #### ##### #   # #   # #   # #   # ",
    "#   # #   # #   # #       #   #   # #   #  # #   # #  ",
    "#   # ####  ####   ###    #   #   # #   #   #     #   ",
    "#   # #     #  #      #   #   #   #  # #   # #    #   ",
    " ###  #     #   # ####    #    ###    #   #   #   #   " } },
};
/* clang-format on */

guint32
gst_cuda_vision_glyph (gchar character)
{
  guint32 cells = 0;

  for (gsize i = 0; character && i < G_N_ELEMENTS (font); i++) {
    const gchar *found = strchr (font[i].characters, character);

    for (gint cell = 0; found && cell < CUV_MARK_CELLS * CUV_MARK_CELLS; cell++) {
      const gchar *row = font[i].rows[cell / CUV_MARK_CELLS];

      if (row[(found - font[i].characters) * (CUV_MARK_CELLS + 1) + cell % CUV_MARK_CELLS] == '#')
        cells |= 1u << cell;
    }
  }
  return cells;
}
