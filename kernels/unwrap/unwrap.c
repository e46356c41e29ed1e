/* Borůvka's algorithm: in each round, every tree of the forest takes its cheapest edge out. */
#include "unwrap/unwrap.h"

#define NO_EDGE UINT64_MAX

/* The link from a pixel straight to its root. Halves the path on the way. */
static inline CuvLink
find_root (CuvLink *links, int pixel)
{
  int turns = 0;

  while (links[pixel].parent != pixel) {
    CuvLink *link = &links[pixel];
    const CuvLink above = links[link->parent];

    *link = (CuvLink){ above.parent, link->turns + above.turns };
    turns += link->turns;
    pixel = link->parent;
  }
  return (CuvLink){ pixel, turns };
}

/* Notes the cheapest edge of each root, and drops those inside a tree. Returns how many remain. */
static int
choose_edges (const CuvUnwrap *job, CuvLink *links, int *edges, int count, uint64_t *cheapest)
{
  int kept = 0;

  for (int i = 0; i < count; i++) {
    const int edge = edges[i], start = find_root (links, cuv_edge_start (edge)).parent,
              end = find_root (links, cuv_edge_end (job, edge)).parent;

    if (start != end) {
      const uint64_t key = cuv_edge_key (job, edge);

      cheapest[start] = key < cheapest[start] ? key : cheapest[start];
      cheapest[end] = key < cheapest[end] ? key : cheapest[end];
      edges[kept++] = edge;
    }
  }
  return kept;
}

static void
join (const CuvUnwrap *job, CuvLink *links, int edge)
{
  const CuvLink start = find_root (links, cuv_edge_start (edge)),
                end = find_root (links, cuv_edge_end (job, edge));

  if (start.parent != end.parent)
    links[end.parent] =
        (CuvLink){ start.parent, start.turns + cuv_edge_turns (job, edge) - end.turns };
}

bool
cuv_unwrap_c (CuvRunner *runner, const CuvUnwrap *job)
{
  const int pixels = job->width * job->height;
  uint64_t *cheapest =
      cuv_scratch (runner, pixels * (sizeof *cheapest + sizeof (CuvLink) + 2 * sizeof (int)));
  if (!cheapest)
    return false;

  CuvLink *links = (CuvLink *) (cheapest + pixels);
  int *edges = (int *) (links + pixels), count = 0;

  for (int i = 0; i < pixels; i++) {
    links[i] = (CuvLink){ i, 0 };
    cheapest[i] = NO_EDGE;
    if ((i + 1) % job->width)
      edges[count++] = i;
    if (i + job->width < pixels)
      edges[count++] = i + CUV_EDGE_DOWN;
  }
  while ((count = choose_edges (job, links, edges, count, cheapest))) {
    for (int i = 0; i < pixels; i++) {
      if (cheapest[i] != NO_EDGE) {
        join (job, links, cuv_edge_of_key (cheapest[i]));
        cheapest[i] = NO_EDGE;
      }
    }
  }

  const int first = find_root (links, 0).turns;
  for (int i = 0; i < pixels; i++)
    job->turns[i] = find_root (links, i).turns - first;
  return true;
}
