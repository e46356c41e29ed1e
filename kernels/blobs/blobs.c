#include "blobs/blobs.h"

#include <stdlib.h>
#include <string.h>

#include "blobs/otsu.h"

/* Neighbouring pixels of a row that are all in a blob. Spans are numbered in raster order, and a
 * blob's root is its first. */
typedef struct {
  int y, left, right;
  int parent;
  int area, place; /* Of a root. Its place in the list is -1 if it has none. */
} Span;

static void
set_bit (uint32_t *bits, int width, int x, int y)
{
  bits[y * cuv_blob_words (width) + x / 32] |= 1u << x % 32;
}

static void
clear_bits (uint32_t *bits, const CuvPlane *src)
{
  memset (bits, 0, sizeof *bits * cuv_blob_words (src->width) * src->height);
}

/* Returns the number of spans. */
static int
apply_threshold (CuvPolarity polarity, int threshold, CuvPlane src, uint32_t *bits)
{
  int spans = 0;

  clear_bits (bits, &src);
  for (int y = 0; y < src.height; y++) {
    bool before = false;

    for (int x = 0; x < src.width; x++) {
      const bool inside =
          (cuv_load (&src, cuv_row (&src, y), x) > threshold) == (polarity == CUV_POLARITY_BRIGHT);

      if (inside)
        set_bit (bits, src.width, x, y);
      spans += inside && !before;
      before = inside;
    }
  }
  return spans;
}

static void
list_spans (const uint32_t *bits, const CuvPlane *src, Span *spans)
{
  int count = 0;

  for (int y = 0; y < src->height; y++) {
    for (int x = 0; x < src->width; x++) {
      if (!cuv_blob_bit (bits, src->width, x, y))
        continue;
      if (x == 0 || !cuv_blob_bit (bits, src->width, x - 1, y)) {
        spans[count] = (Span){ y, x, x, count, 0, -1 };
        count++;
      }
      spans[count - 1].right = x;
    }
  }
}

static int
root_of (Span *spans, int i)
{
  while (spans[i].parent != i)
    i = spans[i].parent = spans[spans[i].parent].parent;
  return i;
}

/* Afterwards, each span's parent is its root, and roots have their areas. */
static void
join_spans (Span *spans, int count, int connectivity)
{
  const int reach = connectivity == 8;

  for (int i = 0, first = 0; i < count; i++) {
    const Span own = spans[i];

    while (spans[first].y < own.y - 1 ||
        (spans[first].y < own.y && spans[first].right + reach < own.left))
      first++;
    for (int j = first; spans[j].y < own.y && spans[j].left <= own.right + reach; j++) {
      const int a = root_of (spans, i), b = root_of (spans, j);

      spans[a > b ? a : b].parent = a > b ? b : a;
    }
  }
  for (int i = 0; i < count; i++) {
    spans[i].parent = root_of (spans, i);
    spans[spans[i].parent].area += spans[i].right - spans[i].left + 1;
  }
}

static int
falling (const void *first, const void *second)
{
  const uint64_t a = *(const uint64_t *) first, b = *(const uint64_t *) second;

  return (a < b) - (a > b);
}

static int
by_order (const void *a, const void *b)
{
  return falling (&((const CuvBlob *) a)->order, &((const CuvBlob *) b)->order);
}

void
cuv_sort_blobs (CuvBlob *blobs, int count)
{
  qsort (blobs, count, sizeof *blobs, by_order);
}

static void
add_span (CuvBlob *blob, Span span, const CuvPlane *src)
{
  blob->left = span.left < blob->left ? span.left : blob->left;
  blob->right = span.right > blob->right ? span.right : blob->right;
  blob->top = span.y < blob->top ? span.y : blob->top;
  blob->bottom = span.y;
  for (int x = span.left; x <= span.right; x++) {
    const int value = cuv_load (src, cuv_row (src, span.y), x);

    blob->sum_x += x;
    blob->sum_y += span.y;
    blob->sum += value;
    blob->max = value > blob->max ? value : blob->max;
  }
}

bool
cuv_blobs_c (CuvRunner *runner, CuvBlobsState *state, const CuvBlobs *params, const CuvPlane *src,
    CuvBlobList *found)
{
  uint32_t *bits = cuv_blob_bits (runner, state, src);

  *found = (CuvBlobList){ .threshold = params->threshold };
  if (!bits ||
      (params->threshold == CUV_BLOBS_OTSU && !cuv_otsu_c (runner, src, &found->threshold)))
    return false;

  const int n_spans = apply_threshold (params->polarity, found->threshold, *src, bits);
  uint64_t *orders =
      cuv_scratch (runner, cuv_with_room (n_spans * (sizeof *orders + sizeof (Span))));
  if (!orders)
    return false;

  Span *spans = (Span *) (orders + n_spans);
  list_spans (bits, src, spans);
  join_spans (spans, n_spans, params->connectivity);
  for (int i = 0; i < n_spans; i++)
    if (spans[i].parent == i && cuv_blob_fits (params, spans[i].area))
      orders[found->total++] = (uint64_t) spans[i].area << 32 | ~(uint32_t) i;
  qsort (orders, found->total, sizeof *orders, falling);
  found->count = cuv_clamp (found->total, 0, params->max_blobs);

  CuvBlob *blobs =
      cuv_reserve_host (runner, &state->list, cuv_with_room (found->count * sizeof *blobs));
  if (!blobs)
    return false;
  for (int i = 0; i < found->count; i++) {
    blobs[i] = cuv_empty_blob ((int) (orders[i] >> 32), orders[i]);
    spans[~(uint32_t) orders[i]].place = i;
  }

  clear_bits (bits, src);
  for (const Span *span = spans; span < spans + n_spans; span++) {
    const Span *root = &spans[span->parent];

    for (int x = span->left; cuv_blob_fits (params, root->area) && x <= span->right; x++)
      set_bit (bits, src->width, x, span->y);
    if (root->place >= 0)
      add_span (&blobs[root->place], *span, src);
  }
  found->blobs = blobs;
  return true;
}

bool
cuv_blobs_mask_c (CuvRunner *runner, CuvBlobsState *state, const CuvPlane *dst)
{
  const uint32_t *bits = cuv_blob_bits (runner, state, dst);

  for (int y = 0; bits && y < dst->height; y++)
    for (int x = 0; x < dst->width; x++)
      cuv_store (
          dst, cuv_row (dst, y), x, cuv_blob_bit (bits, dst->width, x, y) * cuv_full_scale (dst));
  return bits != NULL;
}
