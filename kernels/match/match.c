/* The order of the steps, which is the same for both versions. */
#include <stdlib.h>

#include "match/steps.h"

static int
spectrum_length (const CuvFft *fft)
{
  return (fft->width / 2 + 1) * fft->height;
}

static size_t
spectrum_size (const CuvFft *fft)
{
  return sizeof (CuvComplex) * spectrum_length (fft);
}

/* Makes the field of a plane, and the spectrum of its array. */
static bool
transform (CuvRunner *runner, CuvMatchState *state, const CuvFft *fft, const CuvPlane *plane,
    CuvField *field, CuvComplex *spectrum)
{
  CuvIntegral tables = cuv_integral_of (plane);

  tables.sums = cuv_reserve (runner, &state->sums, cuv_integral_size (&tables, tables.wide));
  tables.squares = cuv_reserve (runner, &state->squares, cuv_integral_size (&tables, true));
  float *array = cuv_reserve (runner, &state->array, sizeof *array * fft->width * fft->height);

  *field = (CuvField){ *plane, tables, array, fft->width, fft->height };
  return tables.sums && tables.squares && array && CUV_RUN (cuv_integral, runner, plane, &tables) &&
      CUV_RUN (cuv_match_centre, runner, field) && CUV_RUN (cuv_fft, runner, fft, array, spectrum);
}

/* The last entry of an integral image, which is the total of its plane. */
static bool
fetch_total (
    CuvRunner *runner, const CuvIntegral *tables, const void *table, bool wide, uint64_t *total)
{
  const char *end = (const char *) table + cuv_integral_size (tables, wide);
  uint32_t narrow = 0;
  const size_t size = wide ? sizeof *total : sizeof narrow;
  const bool ok = cuv_download (
      runner, wide ? (void *) total : &narrow, end - size, size, "for the sums of a new template");

  if (!wide)
    *total = narrow;
  return ok;
}

void
cuv_match_set_template (CuvMatchState *state, const CuvPlane *plane)
{
  state->tpl.plane = *plane;
  state->template_spectrum.valid = false;
}

static const CuvComplex *
template_spectrum (CuvRunner *runner, CuvMatchState *state, const CuvFft *fft)
{
  const CuvKey key[] = { { fft, sizeof *fft } };
  CuvCache *cache = &state->template_spectrum;
  CuvComplex *spectrum = CUV_CACHE_OPEN (runner, cache, spectrum_size (fft), key);
  CuvField field;
  uint64_t sum, squares;

  if (!spectrum || cache->valid)
    return spectrum;
  if (!transform (runner, state, fft, &state->tpl.plane, &field, spectrum) ||
      !fetch_total (runner, &field.tables, field.tables.sums, field.tables.wide, &sum) ||
      !fetch_total (runner, &field.tables, field.tables.squares, true, &squares))
    return NULL;
  state->tpl.window = cuv_window_of (&state->tpl.plane, sum, squares);
  cache->valid = true;
  return spectrum;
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
cuv_match (CuvRunner *runner, CuvMatchState *state, const CuvMatching *params, const CuvPlane *src,
    CuvMatch *matches, int *count, float *scores)
{
  /* A window that lies inside the frame never wraps around, so the frame's size is enough. */
  const CuvFft there = { CUV_FFT_FROM_REAL, cuv_fft_size (src->width), cuv_fft_size (src->height),
    1 };
  const CuvFft back = { CUV_FFT_TO_REAL, there.width, there.height, 1 };
  const CuvComplex *wanted = template_spectrum (runner, state, &there);
  const CuvTemplate *tpl = &state->tpl;
  CuvSearch search = { .params = *params,
    .tpl = *tpl,
    .columns = src->width - tpl->plane.width + 1,
    .rows = src->height - tpl->plane.height + 1 };
  CuvComplex *spectrum =
      wanted ? cuv_reserve (runner, &state->spectrum, spectrum_size (&there)) : NULL;

  if (!spectrum || !transform (runner, state, &there, src, &search.frame, spectrum) ||
      !CUV_RUN (cuv_correlate, runner, spectrum, 1, wanted, spectrum_length (&there),
          1 / (float) (there.width * there.height)) ||
      !CUV_RUN (cuv_fft, runner, &back, spectrum, search.frame.array) ||
      (scores && !CUV_RUN (cuv_match_map, runner, &search, scores)) ||
      !CUV_RUN (cuv_match_pick, runner, &search, matches, count))
    return false;
  qsort (matches, *count, sizeof *matches,
      cuv_lower_is_better (params->metric) ? lowest_first : highest_first);
  return true;
}
