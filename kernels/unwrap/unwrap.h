/* Two-dimensional phase unwrapping along the minimum spanning tree of the pixel grid.
 *
 * An edge joins a pixel to its right or lower neighbour, and costs as much as the dearer of the
 * two. Ties go to the lower edge number, so there is one such tree. The result is the whole turns
 * to add to each phase so that it changes by at most half a turn along the tree. Pixel 0
 * gets none. */
#pragma once

#include <math.h>

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_UNWRAP_COST_BITS 30

/* The arrays have tight rows, in the runner's memory. */
typedef struct {
  int width, height;
  float *phase; /* In turns. */
  uint32_t *cost;
  int32_t *turns; /* The result. */
} CuvUnwrap;

bool cuv_unwrap_c (CuvRunner *runner, const CuvUnwrap *job);
bool cuv_unwrap_cuda (CuvRunner *runner, const CuvUnwrap *job);

/* An edge's number is that of its first pixel, plus this if it goes down. */
#define CUV_EDGE_DOWN (CUV_MAX_SIDE * CUV_MAX_SIDE)
#define CUV_EDGE_BITS 29

/* A pixel's place in a forest. A root is its own parent. */
typedef struct {
  int32_t parent;
  int32_t turns; /* How many more than the parent. */
} CuvLink;

CUV_INLINE int
cuv_edge_start (int edge)
{
  return edge & (CUV_EDGE_DOWN - 1);
}

CUV_INLINE int
cuv_edge_end (const CuvUnwrap *job, int edge)
{
  return cuv_edge_start (edge) + (edge & CUV_EDGE_DOWN ? job->width : 1);
}

/* Edges rank by this. */
CUV_INLINE uint64_t
cuv_edge_key (const CuvUnwrap *job, int edge)
{
  const uint32_t start = job->cost[cuv_edge_start (edge)],
                 end = job->cost[cuv_edge_end (job, edge)];

  return (uint64_t) (start > end ? start : end) << CUV_EDGE_BITS | edge;
}

CUV_INLINE int
cuv_edge_of_key (uint64_t key)
{
  return (int) (key & ((1 << CUV_EDGE_BITS) - 1));
}

/* How many more turns the end of an edge needs than its start. */
CUV_INLINE int
cuv_edge_turns (const CuvUnwrap *job, int edge)
{
  return (int) rintf (job->phase[cuv_edge_start (edge)] - job->phase[cuv_edge_end (job, edge)]);
}

CUV_END_DECLS
