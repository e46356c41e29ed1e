/* What the steps of profilometry share: a picture of fringes, and a grid of nodes over it.
 *
 * Whatever changes slowly is found only at the nodes, every half period, and interpolated. A node's
 * window is a bell, summed down the columns first and then along the node's row. So the work for
 * each pixel does not depend on the period. */
#pragma once

#include <string.h>

#include "ftp/carrier.h"

CUV_BEGIN_DECLS

/* A level inside a glint that is too large to fill. */
#define CUV_HOLE 0xffff

enum {
  CUV_SATURATED = 1,
  CUV_GLINT = 2,
  /* Only glints.h uses these, and only on pixels that have one of those. */
  CUV_SUSPECT = 4,
  CUV_LONG_HALO = 8,
};

/* The arrays are in the runner's memory. */
typedef struct {
  int width, height;
  float period;
  uint32_t step_x, step_y; /* The carrier's, in 2^-32 turns for each pixel. */
  int spacing, nodes_x, nodes_y;
  float per_spacing;

  uint16_t *levels; /* Code values, moved up to 16 bits. Rows are tight. */
  float unit; /* From those to the full scale as 1. */
  float exponent; /* To which the levels are raised before they are demodulated, or 0. */
  float least_swing; /* With that: a stretch with less before has no fringes. */
  uint8_t *flags;
  float *detail; /* The levels less their local mean, at the padded size of a signal. */
} CuvFringePicture;

/* From -0.5 to 0.5. Whole turns overflow, so this is as exact in the last pixel as in the first. */
CUV_INLINE float
cuv_carrier_turns (const CuvFringePicture *picture, int x, int y)
{
  return (float) (int32_t) (picture->step_x * (uint32_t) x + picture->step_y * (uint32_t) y) *
      0x1p-32f;
}

/* exp (i θ) of the carrier. */
CUV_INLINE CuvComplex
cuv_carrier_at (const CuvFringePicture *picture, int x, int y)
{
  const float angle = (float) CUV_TAU * cuv_carrier_turns (picture, x, y);
  const CuvComplex wave = { cosf (angle), sinf (angle) };

  return wave;
}

/* Within -1 to 1 this has a deviation of a third, and is close to a Gaussian. */
CUV_INLINE float
cuv_bell (float position)
{
  const float root = 1 - position * position;

  return root * root * root;
}

/* The pixels around a node on one axis, cut to the picture, and a walk through them. */
typedef struct {
  int at, last;
  float offset, scale; /* From the node to `at`, and one over the reach. */
} CuvWindow;

CUV_INLINE CuvWindow
cuv_window (const CuvFringePicture *picture, bool down, int node, float periods)
{
  const int middle = node * picture->spacing, end = (down ? picture->height : picture->width) - 1,
            reach = (int) rintf (periods * picture->period),
            first = cuv_clamp (middle - reach + 1, 0, end);
  const CuvWindow window = { first, cuv_clamp (middle + reach - 1, 0, end),
    (float) (first - middle), 1 / (float) reach };

  return window;
}

CUV_INLINE void
cuv_window_step (CuvWindow *window)
{
  window->at++;
  window->offset++;
}

CUV_INLINE float
cuv_window_weight (const CuvWindow *window)
{
  return cuv_bell (window->offset * window->scale);
}

typedef struct {
  alignas (8) float sum;
  float weight;
} CuvWeighted;

CUV_INLINE void
cuv_weighted_add (CuvWeighted *into, float value, float weight)
{
  into->sum += value * weight;
  into->weight += weight;
}

/* The mean at a node, from sums down the columns. Those are `width` wide and `nodes_y` high. */
CUV_INLINE float
cuv_node_mean (
    const CuvFringePicture *picture, const CuvWeighted *columns, float periods, int x, int y)
{
  CuvWindow window = cuv_window (picture, false, x, periods);
  float sum = 0, total = 0;

  for (; window.at <= window.last; cuv_window_step (&window)) {
    const CuvWeighted column = columns[y * picture->width + window.at];
    const float weight = cuv_window_weight (&window);

    sum += weight * column.sum;
    total += weight * column.weight;
  }
  return total > 0 ? sum / total : 0;
}

/* The four nodes around a pixel, and their bilinear weights. */
typedef struct {
  int node[4];
  float weight[4];
} CuvNodeWeights;

CUV_INLINE CuvNodeWeights
cuv_nodes_around (const CuvFringePicture *picture, int x, int y)
{
  /* Dividing integers is slow. The half keeps rounding from choosing the wrong node. */
  const int column = (int) (((float) x + 0.5f) * picture->per_spacing),
            row = (int) (((float) y + 0.5f) * picture->per_spacing),
            above = row * picture->nodes_x + column, below = above + picture->nodes_x;
  const float across = (float) (x - column * picture->spacing) * picture->per_spacing,
              down = (float) (y - row * picture->spacing) * picture->per_spacing;
  const CuvNodeWeights nodes = { { above, above + 1, below, below + 1 },
    { (1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down } };

  return nodes;
}

CUV_INLINE float
cuv_between_nodes (const CuvFringePicture *picture, const float *values, int x, int y)
{
  const CuvNodeWeights nodes = cuv_nodes_around (picture, x, y);
  const float first = values[nodes.node[0]];
  float value = first;

  /* In this form, equal nodes give their value exactly. */
  for (int i = 1; i < 4; i++)
    value += nodes.weight[i] * (values[nodes.node[i]] - first);
  return value;
}

/* Whether a column crosses the fringes better than a row, which also needs room for two of them. */
CUV_INLINE bool
cuv_crosses_down (const CuvFringePicture *picture)
{
  const float across = fabsf (cuv_carrier_turns (picture, 1, 0)),
              down = fabsf (cuv_carrier_turns (picture, 0, 1));

  return down > across ? down * (float) picture->height > 2 : across * (float) picture->width <= 2;
}

/* For the C versions: calls step (job, x, y) for each element of an array. */
#define CUV_SWEEP_C(step, job, width, height) \
  for (int y_ = 0; y_ < (height); y_++)       \
    for (int x_ = 0; x_ < (width); x_++)      \
  step (job, x_, y_)

/* Fills in job.columns for job.picture with add (&job, x, y, weight, column). Whole rows at a time
 * suit the CPU's cache. */
#define CUV_SUM_COLUMNS_C(add, job, periods)                                   \
  for (int y_ = 0; y_ < (job).picture.nodes_y; y_++) {                         \
    CuvWeighted *row_ = (job).columns + y_ * (job).picture.width;              \
    CuvWindow window_ = cuv_window (&(job).picture, true, y_, periods);        \
                                                                               \
    memset (row_, 0, sizeof *row_ *(job).picture.width);                       \
    for (; window_.at <= window_.last; cuv_window_step (&window_))             \
      for (int x_ = 0; x_ < (job).picture.width; x_++)                         \
        add (&(job), x_, window_.at, cuv_window_weight (&window_), &row_[x_]); \
  }

CUV_END_DECLS
