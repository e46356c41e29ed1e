#include "denoise/denoise.h"

#include "copy/copy.h"
#include "denoise/bilateral.h"
#include "denoise/estimate.h"
#include "denoise/temporal.h"

#define USUAL_RADIUS 2
#define SIGMA_PER_RADIUS 0.8

static size_t
aligned (size_t size)
{
  return (size + 255) / 256 * 256;
}

/* Returns the size of the history at `memory`, which may be NULL. */
static size_t
place_history (CuvDenoiseJob *job, uint8_t *memory)
{
  size_t size = aligned (CUV_DENOISE_COMPONENTS * sizeof (CuvNoise));

  for (int i = 0; i < job->n_components; i++) {
    CuvComponent *component = &job->component[i];
    const size_t cells = (size_t) component->across * component->down,
                 residues = aligned (cells * sizeof (float));

    if (memory) {
      component->residues = (float *) (memory + size);
      component->means = memory + size + residues;
    }
    size += residues + aligned (cells * CUV_CELL_SAMPLES * 2 * job->src.plane[0].bytes);
  }
  return size;
}

static bool
open_job (CuvRunner *runner, CuvDenoiseState *state, const CuvDenoise *params, CuvDenoiseJob *job)
{
  const CuvImage *src = &job->src;
  const CuvPlane *last = &src->plane[src->n_planes - 1];
  const int layout[] = { src->plane[0].width, src->plane[0].height, last->width, last->height,
    last->depth };
  const CuvKey key[] = { { layout, sizeof layout } };
  CuvNoise *noises;

  job->n_components = cuv_count_components (src);
  job->given_variance = params->noise < 0 ? -1 : (float) (params->noise * params->noise);
  for (int i = 0; i < job->n_components; i++) {
    job->component[i].across = cuv_div_up (cuv_component_of (src, i).width, CUV_CELL);
    job->component[i].down = cuv_div_up (cuv_component_of (src, i).height, CUV_CELL);
  }
  if (params->temporal > 0) {
    noises = CUV_HISTORY_OPEN (runner, &state->history, place_history (job, NULL), key);
    place_history (job, (uint8_t *) noises);
    job->follows = state->history.follows;
  } else {
    cuv_history_drop (&state->history);
    noises = cuv_reserve (runner, &state->lone_estimates, CUV_DENOISE_COMPONENTS * sizeof *noises);
  }
  for (int i = 0; noises && i < job->n_components; i++)
    job->component[i].noise = &noises[i];
  return noises != NULL;
}

static bool
place_between (CuvRunner *runner, CuvDenoiseState *state, CuvImage *image)
{
  size_t size = 0;

  for (CuvPlane *plane = image->plane; plane < image->plane + image->n_planes; plane++) {
    plane->pitch = 32 * cuv_div_up (cuv_row_bytes (plane), 32);
    size += plane->pitch * plane->height;
  }

  uint8_t *memory = cuv_reserve (runner, &state->between, size);
  for (CuvPlane *plane = image->plane; memory && plane < image->plane + image->n_planes; plane++) {
    plane->data = memory;
    memory += plane->pitch * plane->height;
  }
  return memory != NULL;
}

/* Tiny weights become 0, as products of them would be slow on a CPU. */
static float
gaussian (double squared, double sigma)
{
  const double weight = squared == 0 ? 1 : exp (-0.5 * squared / sigma / sigma);

  return weight < 1e-15 ? 0 : (float) weight;
}

static const float *
color_weights (CuvRunner *runner, CuvCache *cache, double sigma, int full)
{
  const size_t size = (2 * full + 1) * sizeof (float);
  const CuvKey key[] = { { &sigma, sizeof sigma } };
  float *weights = CUV_CACHE_OPEN (runner, cache, size, key);

  if (weights && !cache->valid) {
    CuvRunner host = { 0 };
    float *made = cuv_scratch (&host, size);

    for (int i = -full; made && i <= full; i++)
      made[full + i] = gaussian ((double) i * i, sigma);
    cache->valid = made ? cuv_upload (runner, weights, made, size, "for the bilateral weights")
                        : cuv_fail (runner, "%s", host.error);
    cuv_release (&host);
  }
  return cache->valid ? weights : NULL;
}

static void
shape_window (const CuvDenoise *params, CuvBilateral *filter)
{
  filter->is_usual = params->size == 0 && params->sigma_space == 0;
  filter->radius = filter->is_usual
      ? USUAL_RADIUS
      : cuv_clamp (params->size ? params->size / 2 : (int) lrint (1.5 * params->sigma_space), 1,
            CUV_BILATERAL_MAX_RADIUS);

  const int radius = filter->radius, reach = radius * radius + filter->is_usual;
  const double sigma = params->sigma_space > 0 ? params->sigma_space : SIGMA_PER_RADIUS * radius;
  for (int y = 0; y <= radius; y++)
    for (int x = y == 0; x <= radius && x * x + y * y <= reach; x++)
      filter->space_weights[y][x] = gaussian (x * x + y * y, sigma);
}

static bool
filter_in_space (
    CuvRunner *runner, CuvDenoiseState *state, const CuvDenoise *params, const CuvDenoiseJob *job)
{
  CuvBilateral filter = { .strength = (float) params->spatial };

  shape_window (params, &filter);
  if (params->sigma_color > 0 &&
      !(filter.color_weights = color_weights (runner, &state->color_weights,
            params->sigma_color * params->spatial, cuv_full_scale (job->src.plane))))
    return false;
  return CUV_RUN (cuv_pass, runner, CUV_CHROMA_FILTER, &job->src, &job->dst) &&
      CUV_RUN (cuv_bilateral, runner, job, &filter);
}

bool
cuv_denoise (CuvRunner *runner, CuvDenoiseState *state, const CuvDenoise *params,
    const CuvImage *src, const CuvImage *dst)
{
  CuvDenoiseJob job = { .src = *src, .dst = *dst };

  if (!open_job (runner, state, params, &job) ||
      ((params->temporal > 0 || params->sigma_color == 0) &&
          !CUV_RUN (cuv_estimate_noise, runner, &job)))
    return false;
  if (params->temporal > 0) {
    if ((params->spatial > 0 && !place_between (runner, state, &job.dst)) ||
        !CUV_RUN (cuv_temporal, runner, &job, (float) fmax (params->temporal, 1e-6)))
      return false;
    job.src = job.dst;
    job.dst = *dst;
  }
  return params->spatial == 0 || filter_in_space (runner, state, params, &job);
}
