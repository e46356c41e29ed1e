#include "match/estimate.h"

bool
cuv_match_centre_c (CuvRunner *runner, const CuvField *field)
{
  const CuvSpread mean = cuv_spread_at (field, 0, 0, &field->plane);

  for (int y = 0; y < field->array_height; y++)
    for (int x = 0; x < field->array_width; x++)
      field->array[y * field->array_width + x] = cuv_centred (&field->plane, mean, x, y);
  return true;
}

bool
cuv_match_map_c (CuvRunner *runner, const CuvSearch *search, float *scores)
{
  for (int y = 0; y < search->rows; y++)
    for (int x = 0; x < search->columns; x++)
      scores[y * search->columns + x] = cuv_match_estimate (search, x, y);
  return true;
}

static uint64_t
sum_products (const CuvSearch *search, int left, int top)
{
  const CuvPlane *frame = &search->frame.plane, *tpl = &search->tpl.plane;
  uint64_t products = 0;

  for (int y = 0; y < tpl->height; y++)
    for (int x = 0; x < tpl->width; x++)
      products += (uint64_t) cuv_load (tpl, cuv_row (tpl, y), x) *
          cuv_load (frame, cuv_row (frame, top + y), left + x);
  return products;
}

static int
first_greatest (const float *values, int length)
{
  int best = 0;

  for (int i = 1; i < length; i++)
    if (values[i] > values[best])
      best = i;
  return best;
}

bool
cuv_match_pick_c (CuvRunner *runner, const CuvSearch *search, CuvMatch *matches, int *count)
{
  const float doubt = cuv_match_doubt (search);
  const int pitch = search->frame.array_width;
  float *merits = search->frame.array;
  float *best_in_row = cuv_scratch (runner, search->rows * sizeof (float));
  if (!best_in_row)
    return false;

  for (int y = 0; y < search->rows; y++)
    for (int x = 0; x < search->columns; x++)
      merits[y * pitch + x] = cuv_match_merit (search, doubt, x, y);

  CuvRect changed = { 0, 0, search->columns, search->rows };
  for (*count = 0; *count < search->params.max_matches; ++*count) {
    for (int y = changed.y; y < changed.y + changed.height; y++)
      best_in_row[y] = merits[y * pitch + first_greatest (merits + y * pitch, search->columns)];

    const int top = first_greatest (best_in_row, search->rows);
    const int left = first_greatest (merits + top * pitch, search->columns);
    matches[*count] = cuv_match_at (search, left, top, sum_products (search, left, top));
    if (best_in_row[top] == -INFINITY || !cuv_match_passes (&search->params, matches[*count].score))
      break;

    changed = cuv_match_shadow (search, left, top);
    for (int y = changed.y; y < changed.y + changed.height; y++)
      for (int x = changed.x; x < changed.x + changed.width; x++)
        merits[y * pitch + x] = -INFINITY;
  }
  return true;
}
