#include "debayer/debayer.h"

static void
plan_gamma (CuvDebayer *params, double gamma, int full)
{
  CuvCurve curve;

  cuv_curve_plan (&curve, &(CuvCurveSettings){ .out_white = full, .high = full, .gamma = gamma });
  params->curve = curve.formula;
  memcpy (params->octaves, curve.tables.octaves, sizeof params->octaves);
}

void
cuv_debayer_plan (CuvDebayer *params, const CuvDebayerSettings *settings)
{
  const int span = (1 << settings->in_depth) - 1 - settings->black;
  const int full = (1 << settings->out_depth) - 1;

  *params = (CuvDebayer){
    .method = settings->method,
    .pattern = settings->pattern,
    .big_endian = settings->big_endian,
    .scales = settings->black != 0 || settings->in_depth != settings->out_depth,
    .roots = settings->linear_light && settings->method == CUV_DEBAYER_DIRECTIONAL,
    .black = settings->black,
    .full = (float) full,
    .per_full = (float) (1.0 / full),
    .calm = (float) (full / 255.0),
  };
  for (int i = 0; i < 3; i++) {
    params->slopes[i] = (float) (settings->gains[i] * full / span);
    params->scales |= settings->gains[i] != 1;
    for (int j = 0; j < 3; j++) {
      params->matrix[i][j] = (float) settings->matrix[i][j];
      params->mixes |= settings->matrix[i][j] != (i == j);
    }
  }
  plan_gamma (params, settings->gamma, full);
}
