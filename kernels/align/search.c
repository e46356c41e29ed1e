#include "align/search.h"

static int
correlate (const CuvSearch *job, const int8_t *view, const int8_t *field, int field_width)
{
  const int width = job->width & -CUV_DETAIL_RUN;
  int sum = 0;

  for (int y = 0; y < job->height; y++, view += width, field += field_width)
    for (int x = 0; x < width; x++)
      sum += view[x] * field[x];
  return sum;
}

static void
score_view (const CuvSearch *job, int view)
{
  const int8_t *detail = job->detail + cuv_view_start (job, view),
               *size = job->size + cuv_view_start (job, view);
  const int squares = correlate (job, detail, detail, job->width), width = job->field.width;
  float *scores = job->scores + view * job->shifts.width * job->shifts.height;

  for (int y = 0; y < job->shifts.height; y++) {
    for (int x = 0; x < job->shifts.width; x++) {
      const int start = cuv_field_start (job, view, x, y);
      const int products = correlate (job, detail, job->detail + start, width);

      /* Only positive scores are used. */
      *scores++ = products > 0
          ? cuv_search_score (products, correlate (job, size, job->size + start, width), squares)
          : 0;
    }
  }
}

static void
pick_guesses (const CuvSearch *job)
{
  unsigned long long best[CUV_MAX_GUESSES] = { 0 };
  const int before = job->adds ? job->guesses->count : 0;
  int count = before + 1;

  for (int i = 0; i < cuv_score_count (job); i++) {
    unsigned long long key = cuv_peak_key (job, i);

    for (int place = 0; key && place < CUV_MAX_GUESSES; place++) {
      const unsigned long long other = best[place];

      if (key > other) {
        best[place] = key;
        key = other;
      }
    }
  }
  for (int i = 0; count < job->most && cuv_is_rival (best[i], best[0]); i++)
    job->guesses->guess[count++] = cuv_guess_at (job, best[i]);
  cuv_end_search (job, before, count);
}

bool
cuv_search_c (CuvRunner *runner, const CuvSearch *job)
{
  CuvSearchTotals totals = { 0 };

  for (int i = 0; i < cuv_detail_samples (job); i++) {
    const int size = cuv_find_detail (job, i), kind = i >= cuv_field_samples (job);

    totals.size[kind] += size > 0 ? size : 0;
    totals.count[kind] += size >= 0;
  }
  for (int i = 0; i < cuv_detail_samples (job); i++)
    cuv_limit_detail (job, &totals, i);
  for (int view = 0; view < job->angles * job->scales; view++)
    score_view (job, view);
  pick_guesses (job);
  return true;
}
