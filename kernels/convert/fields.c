#include "convert/convert.h"

static bool
is_halved (const CuvImage *image, int component)
{
  return image->plane[component].height < image->plane[0].height;
}

/* The first `rows` rows of a field, with their chroma. */
static CuvImage
field_of (const CuvImage *frame, int field, int rows)
{
  CuvImage part = *frame;

  for (int i = 0; i < part.n_planes; i++) {
    part.plane[i].data = cuv_row (&frame->plane[i], field);
    part.plane[i].pitch *= 2;
    part.plane[i].height = is_halved (frame, i) ? cuv_div_up (rows, 2) : rows;
  }
  return part;
}

/* With the row of chroma that lies `above` rows above the last. */
static CuvImage
last_row_of (const CuvImage *frame, int above)
{
  CuvImage part = *frame;

  for (int i = 0; i < part.n_planes; i++) {
    const CuvPlane *plane = &frame->plane[i];
    const int y = plane->height - 1 - (is_halved (frame, i) ? above : 0);

    part.plane[i] = cuv_crop (*plane, (CuvRect){ 0, y, plane->width, 1 });
  }
  return part;
}

bool
cuv_convert_fields (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst)
{
  const int height = src->plane[0].height;

  if (height <= 2 || (!params->to_pixels[1][1].down && !params->halves_chroma))
    return CUV_RUN (cuv_convert, runner, params, src, dst);

  /* The last row then has no chroma of its own. It reads the nearest of its field, and the top
   * field replaces what it writes. */
  const bool odd_fields = height % 4 == 2;
  const CuvImage from[] = { last_row_of (src, 1), field_of (src, 0, cuv_div_up (height, 2)),
    field_of (src, 1, height / 2 - odd_fields) };
  const CuvImage to[] = { last_row_of (dst, 0), field_of (dst, 0, cuv_div_up (height, 2)),
    field_of (dst, 1, height / 2 - odd_fields) };

  for (int i = !odd_fields; i < 3; i++)
    if (!CUV_RUN (cuv_convert, runner, params, &from[i], &to[i]))
      return false;
  return true;
}
