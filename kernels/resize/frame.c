#include "resize/frame.h"

#include <math.h>

CuvRect
cuv_fit (CuvFit fit, double crop_fraction, double width, double height, const int output[2])
{
  if (fit == CUV_FIT_STRETCH)
    return (CuvRect){ 0, 0, output[0], output[1] };

  if (fit == CUV_FIT_LETTERBOX) {
    const double scale = fmin (output[0] / width, output[1] / height);
    const int across = (int) fmax (rint (width * scale), 1),
              down = (int) fmax (rint (height * scale), 1);

    return (CuvRect){ (output[0] - across) / 2, (output[1] - down) / 2, across, down };
  }

  double across = floor (output[0] / crop_fraction), down = floor (output[1] / crop_fraction);
  /* Only an absurd pixel shape reaches the limit. */
  if (width * down > height * across)
    across = fmin (floor (down * width / height), INT32_MAX - 1);
  else
    down = fmin (floor (across * height / width), INT32_MAX - 1);
  return (CuvRect){ (int) rint ((output[0] - across) / 2), (int) rint ((output[1] - down) / 2),
    (int) across, (int) down };
}

/* A rectangle of a picture of this size, after the turn. */
static CuvRect
turn_rect (CuvTurn turn, CuvRect rect, int width, int height)
{
  if (turn.transposed)
    rect = (CuvRect){ rect.y, rect.x, rect.height, rect.width };
  if (turn.mirrored[0])
    rect.x = (turn.transposed ? height : width) - rect.x - rect.width;
  if (turn.mirrored[1])
    rect.y = (turn.transposed ? width : height) - rect.y - rect.height;
  return rect;
}

static CuvSource
source_of (const CuvPlane *plane, CuvTurn turn)
{
  const ptrdiff_t steps[] = { cuv_pixel_bytes (plane), plane->pitch };
  const int sizes[] = { plane->width, plane->height };
  CuvSource source = { .bytes = plane->bytes,
    .shift = plane->shift,
    .stored_depth = plane->depth,
    .channels = plane->channels,
    .depth = plane->depth };

  for (int c = 0; c < plane->channels; c++) {
    source.component[c].data = cuv_channel (*plane, c).data;
    for (int axis = 0; axis < 2; axis++) {
      const ptrdiff_t step = steps[axis ^ turn.transposed];

      source.size[axis] = sizes[axis ^ turn.transposed];
      source.component[c].step[axis] = turn.mirrored[axis] ? -step : step;
      source.component[c].data += turn.mirrored[axis] ? step * (source.size[axis] - 1) : 0;
    }
  }
  return source;
}

static CuvSiting
chroma_siting (const CuvResizeFrame *params, int axis)
{
  const int from = axis ^ params->turn.transposed;
  const double cosited = params->turn.mirrored[axis] ? 0.5 : -0.5;

  return (CuvSiting){ params->halved[from], params->halved[axis],
    params->halved[from] && params->cosited[from] ? cosited : 0,
    params->halved[axis] && params->cosited[axis] ? -0.5 : 0 };
}

bool
cuv_resize_frame (CuvRunner *runner, CuvResizeFrameState *state, const CuvResizeFrame *params,
    const CuvImage *src, const CuvImage *dst)
{
  for (int i = 0; i < src->n_planes; i++) {
    const CuvPlane *in = &src->plane[i], *out = &dst->plane[i];
    const int *fill = params->fill[i];
    CuvResize resize = { .method = params->method,
      .source = source_of (in, params->turn),
      .target = { .data = out->data,
          .channel_step = out->bytes,
          .step = { cuv_pixel_bytes (out), out->pitch },
          .size = { out->width, out->height },
          .bytes = out->bytes,
          .shift = out->shift,
          .fill = { fill[0], fill[1], fill[2], fill[3] } } };
    /* At an odd size, the chroma reaches one pixel beyond the frame, and is mirrored with that. */
    const CuvPlacement placement = { turn_rect (params->turn, params->crop,
                                         in->width << (i > 0 && params->halved[0]),
                                         in->height << (i > 0 && params->halved[1])),
      params->to };

    for (int axis = 0; i > 0 && axis < 2; axis++)
      resize.siting[axis] = chroma_siting (params, axis);
    if (!CUV_RUN (cuv_resize, runner, &state->plane[i], &resize, &placement, 1))
      return false;
  }
  return true;
}

static void
scale_span (int *start, int *length, int from_length, int to_start, int to_length)
{
  const int64_t end = ((int64_t) (*start + *length) * to_length + from_length - 1) / from_length;

  *start = (int) ((int64_t) *start * to_length / from_length);
  *length = (int) (end - *start);
  *start += to_start;
}

CuvRect
cuv_resize_box (const CuvResizeFrame *params, CuvRect box)
{
  const CuvRect crop = params->crop, to = params->to, turned = turn_rect (params->turn, crop, 0, 0);

  box.x -= crop.x;
  box.y -= crop.y;
  box = turn_rect (params->turn, box, crop.width, crop.height);
  scale_span (&box.x, &box.width, turned.width, to.x, to.width);
  scale_span (&box.y, &box.height, turned.height, to.y, to.height);
  return box;
}

void
cuv_resize_source_point (const CuvResizeFrame *params, double *x, double *y)
{
  const CuvTurn turn = params->turn;
  double shares[] = { (*x - params->to.x) / params->to.width,
    (*y - params->to.y) / params->to.height };

  for (int axis = 0; axis < 2; axis++)
    shares[axis] = turn.mirrored[axis] ? 1 - shares[axis] : shares[axis];
  *x = params->crop.x + shares[turn.transposed] * params->crop.width;
  *y = params->crop.y + shares[!turn.transposed] * params->crop.height;
}
