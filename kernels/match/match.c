/* The order of the steps, which is the same for both versions. */
#include <stdlib.h>

#include "match/steps.h"

static int
spectrum_length (const CuvFft *fft)
{
  return (fft->width / 2 + 1) * fft->height;
}

/* Makes the field of a plane, and returns the spectrum of its map, in the slot, or NULL. */
static CuvComplex *
transform (CuvRunner *runner, const CuvFft *fft, const CuvPlane *plane, int slot, CuvField *field)
{
  CuvIntegral tables = cuv_integral_of (plane);

  tables.sums =
      CUV_RUN (cuv_keep, runner, CUV_SLOT_MATCH_SUMS, cuv_integral_size (&tables, tables.wide));
  tables.squares =
      CUV_RUN (cuv_keep, runner, CUV_SLOT_MATCH_SQUARES, cuv_integral_size (&tables, true));
  float *map =
      CUV_RUN (cuv_keep, runner, CUV_SLOT_MATCH_MAP, sizeof *map * fft->width * fft->height);
  CuvComplex *spectrum = CUV_RUN (cuv_keep, runner, slot, sizeof *spectrum * spectrum_length (fft));

  *field = (CuvField){ *plane, tables, map, fft->width, fft->height };
  return tables.sums && tables.squares && map && spectrum &&
          CUV_RUN (cuv_integral, runner, CUV_SLOT_MATCH_CARRIES, plane, &tables) &&
          CUV_RUN (cuv_match_centre, runner, field) && CUV_RUN (cuv_fft, runner, fft, map, spectrum)
      ? spectrum
      : NULL;
}

/* The last entry of an integral image, which is the total of its plane. */
static bool
fetch_total (
    CuvRunner *runner, const CuvIntegral *tables, const void *table, bool wide, uint64_t *total)
{
  const char *end = (const char *) table + cuv_integral_size (tables, wide);
  uint32_t narrow = 0;

  if (wide)
    return CUV_RUN (cuv_download, runner, total, end - sizeof *total, sizeof *total);

  const bool ok = CUV_RUN (cuv_download, runner, &narrow, end - sizeof narrow, sizeof narrow);
  *total = narrow;
  return ok;
}

static const CuvComplex *
template_spectrum (CuvRunner *runner, const CuvFft *fft, CuvTemplate *tpl)
{
  CuvField field;
  uint64_t sum, squares;

  if (tpl->fft_width != fft->width || tpl->fft_height != fft->height) {
    if (!transform (runner, fft, &tpl->plane, CUV_SLOT_MATCH_TEMPLATE, &field) ||
        !fetch_total (runner, &field.tables, field.tables.sums, field.tables.wide, &sum) ||
        !fetch_total (runner, &field.tables, field.tables.squares, true, &squares))
      return NULL;
    tpl->window = cuv_window_of (&tpl->plane, sum, squares);
    tpl->fft_width = fft->width;
    tpl->fft_height = fft->height;
  }
  return runner->kept[CUV_SLOT_MATCH_TEMPLATE].data;
}

static int
in_raster_order (const CuvMatch *a, const CuvMatch *b)
{
  return a->y != b->y ? a->y - b->y : a->x - b->x;
}

static int
lowest_first (const void *first, const void *second)
{
  const CuvMatch *a = first, *b = second;

  return a->score == b->score ? in_raster_order (a, b) : a->score < b->score ? -1 : 1;
}

static int
highest_first (const void *first, const void *second)
{
  const CuvMatch *a = first, *b = second;

  return a->score == b->score ? in_raster_order (a, b) : lowest_first (b, a);
}

bool
cuv_match (CuvRunner *runner, const CuvMatching *params, CuvTemplate *tpl, const CuvPlane *src,
    CuvMatch *matches, int *count)
{
  /* A window that lies inside the frame never wraps around, so the frame's size is enough. */
  const CuvFft there = { CUV_FFT_FROM_REAL, cuv_fft_size (src->width), cuv_fft_size (src->height),
    1 };
  const CuvFft back = { CUV_FFT_TO_REAL, there.width, there.height, 1 };
  const CuvComplex *wanted = template_spectrum (runner, &there, tpl);
  CuvSearch search = { .params = *params,
    .tpl = *tpl,
    .columns = src->width - tpl->plane.width + 1,
    .rows = src->height - tpl->plane.height + 1 };
  CuvComplex *spectrum =
      wanted ? transform (runner, &there, src, CUV_SLOT_MATCH_SPECTRUM, &search.frame) : NULL;

  if (!spectrum ||
      !CUV_RUN (cuv_correlate, runner, spectrum, 1, wanted, spectrum_length (&there),
          1 / (float) (there.width * there.height)) ||
      !CUV_RUN (cuv_fft, runner, &back, spectrum, search.frame.map) ||
      !CUV_RUN (cuv_match_pick, runner, &search, matches, count))
    return false;
  qsort (matches, *count, sizeof *matches,
      cuv_lower_is_better (params->metric) ? lowest_first : highest_first);
  return true;
}
