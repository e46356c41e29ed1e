/* The steps of matching that have two versions, and the arithmetic that those share. */
#pragma once

#include "fft/fft.h"
#include "integral/integral.h"
#include "match/match.h"
#include "stats/moments.h"

CUV_BEGIN_DECLS

/* A plane, its integral images, and an array of the transform's size. */
typedef struct {
  CuvPlane plane;
  CuvIntegral tables;
  float *array;
  int array_width, array_height;
} CuvField;

typedef struct {
  CuvMatching params;
  CuvTemplate tpl;
  CuvField frame;
  int columns, rows; /* Of positions. */
} CuvSearch;

/* Fills the array with cuv_centred. */
bool cuv_match_centre_c (CuvRunner *runner, const CuvField *field);
bool cuv_match_centre_cuda (CuvRunner *runner, const CuvField *field);

/* For the next two, the frame's array holds the correlation with the centred template. */

/* Fills columns x rows scores with cuv_match_estimate. */
bool cuv_match_map_c (CuvRunner *runner, const CuvSearch *search, float *scores);
bool cuv_match_map_cuda (CuvRunner *runner, const CuvSearch *search, float *scores);

/* Overwrites the array. The matches come in the order of their merits. */
bool cuv_match_pick_c (CuvRunner *runner, const CuvSearch *search, CuvMatch *matches, int *count);
bool cuv_match_pick_cuda (
    CuvRunner *runner, const CuvSearch *search, CuvMatch *matches, int *count);

CUV_INLINE CuvWindowSums
cuv_window_of (const CuvPlane *size, uint64_t sum, uint64_t squares)
{
  const CuvWindowSums window = { (int64_t) sum, squares,
    cuv_comoment (size->width * size->height, (int64_t) sum, (int64_t) sum, squares) };

  return window;
}

CUV_INLINE CuvWindowSums
cuv_window_at (const CuvField *field, int x, int y, const CuvPlane *size)
{
  const CuvIntegral *tables = &field->tables;
  const CuvRect rect = { x, y, size->width, size->height };

  return cuv_window_of (size, cuv_integral_total (tables->sums, tables->wide, tables->width, rect),
      cuv_integral_total (tables->squares, true, tables->width, rect));
}

CUV_INLINE bool
cuv_lower_is_better (CuvMetric metric)
{
  return metric == CUV_MATCH_SQDIFF || metric == CUV_MATCH_SQDIFF_NORMED;
}

/* comoment is the sum of the products of the window and the template, each less its mean. Where a
 * normed score would divide by zero it has OpenCV's value. */
CUV_INLINE double
cuv_match_score (const CuvSearch *search, CuvWindowSums window, double comoment)
{
  const CuvMetric metric = search->params.metric;
  const CuvWindowSums tpl = search->tpl.window;
  const double share = 1.0 / (search->tpl.plane.width * search->tpl.plane.height);

  if (metric == CUV_MATCH_CCOEFF_NORMED) {
    if (tpl.spread == 0 || window.spread == 0)
      return tpl.spread == 0;
    return fmax (-1.0, fmin (comoment / sqrt (window.spread * tpl.spread), 1.0));
  }

  const double offset = (double) (window.sum - tpl.sum);
  const double total = rint (cuv_lower_is_better (metric)
          ? window.spread + tpl.spread - 2 * comoment + offset * offset * share
          : comoment + (double) window.sum * (double) tpl.sum * share);
  const double score = total > 0 ? total : 0;
  if (metric == CUV_MATCH_SQDIFF || metric == CUV_MATCH_CCORR)
    return score;
  if (window.squares == 0 || tpl.squares == 0)
    return metric == CUV_MATCH_SQDIFF_NORMED;
  return fmin (score / sqrt ((double) window.squares * (double) tpl.squares), 1.0);
}

/* products is the sum of the products of the template and the samples under it. */
CUV_INLINE CuvMatch
cuv_match_at (const CuvSearch *search, int x, int y, uint64_t products)
{
  const CuvPlane *tpl = &search->tpl.plane;
  const CuvWindowSums window = cuv_window_at (&search->frame, x, y, tpl);
  const CuvMatch match = { x, y,
    cuv_match_score (search, window,
        cuv_comoment (tpl->width * tpl->height, window.sum, search->tpl.window.sum, products)) };

  return match;
}

CUV_INLINE bool
cuv_match_passes (const CuvMatching *params, double score)
{
  return params->threshold == -1 ||
      (cuv_lower_is_better (params->metric) ? score <= params->threshold
                                            : score >= params->threshold);
}

/* The positions that a match rules out, its own among them. */
CUV_INLINE CuvRect
cuv_match_shadow (const CuvSearch *search, int x, int y)
{
  const int across = (search->tpl.plane.width - 1) / 2, down = (search->tpl.plane.height - 1) / 2;
  const int left = cuv_clamp (x - across, 0, x), top = cuv_clamp (y - down, 0, y);
  const CuvRect shadow = { left, top, cuv_clamp (x + across + 1, 0, search->columns) - left,
    cuv_clamp (y + down + 1, 0, search->rows) - top };

  return shadow;
}

CUV_END_DECLS
