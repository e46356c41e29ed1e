#include "ftp/surface.h"

bool
cuv_place_surface (CuvRunner *runner, CuvBuffer *buffer, CuvHistory *previous, CuvSurfaceJob *job)
{
  CuvUnwrap *map = &job->map;

  *map = (CuvUnwrap){ .width = job->frame.width, .height = job->frame.height };

  const size_t pixels = (size_t) map->width * map->height;
  const CuvKey key[] = { { &map->width, sizeof map->width } };

  map->phase = cuv_reserve (runner, buffer, sizeof (float) * (3 * pixels + cuv_orders (map) + 1));
  job->previous = CUV_HISTORY_OPEN (runner, previous, sizeof (float) * pixels, key);
  if (!map->phase || !job->previous)
    return false;
  job->single.min_modulation = (float) job->params.min_modulation;
  job->single.min_confidence = (float) job->params.min_confidence;
  job->single.distance = (float) job->params.distance;
  job->single.baseline = (float) job->params.baseline;
  job->single.plane_period = (float) job->params.plane_period;
  job->single.is_metric = cuv_is_metric (&job->params);
  job->continues = previous->follows;
  map->cost = (uint32_t *) (map->phase + pixels);
  map->turns = (int32_t *) (map->cost + pixels);
  job->order_counts = map->turns + pixels;
  job->zero = job->order_counts + cuv_orders (map);
  return true;
}

static int
find_plate (const CuvSurfaceJob *job, int zero)
{
  CuvPlateSpot spots[CUV_PLATE_SPOTS];
  CuvPlateTrial trials[CUV_PLATE_ORDERS];

  for (int i = 0; i < CUV_PLATE_SPOTS; i++)
    spots[i] = cuv_plate_spot (job, i, zero);
  for (int i = 0; i < CUV_PLATE_ORDERS; i++)
    trials[i] = cuv_try_plate (spots, i);
  return cuv_plate_order (trials, job->params.range);
}

static int
find_zero (const CuvSurfaceJob *job)
{
  const CuvUnwrap *map = &job->map;
  CuvMean mean = { 0 };
  int commonest = 0;

  memset (job->order_counts, 0, sizeof (int) * cuv_orders (map));
  for (int i = 0; i < map->width * map->height; i++) {
    const int bin = cuv_is_valid (map, i) ? cuv_order_bin (job, i) : -1;

    if (bin >= 0) {
      job->order_counts[bin]++;
      cuv_mean_add (&mean, map->phase[i] + (float) map->turns[i], 1);
    }
  }
  for (int bin = 0; bin < cuv_orders (map); bin++)
    if (job->order_counts[bin] > job->order_counts[commonest])
      commonest = bin;
  return cuv_choose_zero (job, mean, commonest);
}

bool
cuv_surface_c (CuvRunner *runner, const CuvSurfaceJob *job, CuvSurvey *survey)
{
  const CuvUnwrap *map = &job->map;

  for (int y = 0; y < map->height; y++)
    for (int x = 0; x < map->width; x++)
      cuv_compare_signals (job, x, y);
  if (job->params.unwrap) {
    for (int y = 0; y < map->height; y++)
      for (int x = 0; x < map->width; x++)
        cuv_add_roughness (map, x, y);
    if (!cuv_unwrap_c (runner, map))
      return false;
    *job->zero = find_zero (job);
    if (cuv_may_be_plate (job))
      *job->zero -= find_plate (job, *job->zero);
  }
  survey->all = (CuvHeights){ 0 };
  for (int i = 0; i < map->width * map->height; i++)
    cuv_finish_pixel (job, i, &survey->all);
  for (int i = 0; i < CUV_SURVEY_SPOTS; i++)
    survey->spots[i] = cuv_spot (job, i);
  return true;
}
