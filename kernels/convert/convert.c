/* One output row at a time: bring each input component to its grid, then apply the matrix. */
#include "convert/convert.h"

#include <string.h>

/* Row y of a component, resampled to `width` values in sixteenths. line is working space for the
 * component's width and one more on each side. */
static void
resample_row (const CuvPlane *src, const CuvTaps taps[2], int y, int width, int *line, int *out)
{
  const CuvPlane plane = *src;
  const CuvTaps across = taps[0], down = taps[1];

  memset (line, 0, sizeof (int) * plane.width);
  for (int tap = 0; tap < 3; tap++) {
    const int weight = down.quarters[y & 1][tap];
    const uint8_t *row =
        cuv_row (&plane, cuv_clamp ((y << down.up >> down.down) + tap - 1, 0, plane.height - 1));

    for (int x = 0; weight && x < plane.width; x++)
      line[x] += weight * cuv_load (&plane, row, x);
  }
  line[-1] = line[0];
  line[plane.width] = line[plane.width - 1];

  for (int x = 0; x < width; x++) {
    const int *weight = across.quarters[x & 1], *centre = line + (x << across.up >> across.down);

    out[x] = weight[0] * centre[-1] + weight[1] * centre[0] + weight[2] * centre[1];
  }
}

static bool
is_read (const CuvConvert *params, int input, int first, int end)
{
  for (int i = first; i < end; i++)
    if (params->matrix[i][input])
      return true;
  return false;
}

/* Writes the outputs from first up to end, which share a grid. */
static void
convert_planes (
    CuvConvert params, const CuvImage *src, const CuvImage *dst, int first, int end, int *scratch)
{
  const int width = dst->plane[first].width;
  int *in[3] = { scratch, scratch + width, scratch + 2 * width }, *line = scratch + 3 * width + 1;

  memset (scratch, 0, 3 * sizeof (int) * width);
  for (int y = 0; y < dst->plane[first].height; y++) {
    for (int j = 0; j < 3; j++)
      if (is_read (&params, j, first, end))
        resample_row (
            &src->plane[j], first ? params.to_chroma : params.to_pixels[j], y, width, line, in[j]);

    for (int i = first; i < end; i++) {
      const CuvPlane plane = dst->plane[i];

      for (int x = 0; x < width; x++)
        cuv_store (&plane, cuv_row (&plane, y), x,
            cuv_convert_mix (&params, i, in[0][x], in[1][x], in[2][x]));
    }
  }
}

static void
write_alpha (const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane *alpha = &dst->plane[3];

  for (int y = 0; y < alpha->height; y++)
    for (int x = 0; x < alpha->width; x++)
      cuv_store (alpha, cuv_row (alpha, y), x, cuv_convert_alpha (src, dst, x, y));
}

bool
cuv_convert_c (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst)
{
  int *scratch = cuv_scratch (runner, sizeof (int) * (4 * src->plane[0].width + 2));

  if (!scratch)
    return false;
  convert_planes (
      *params, src, dst, 0, params->halves_chroma || dst->n_planes == 1 ? 1 : 3, scratch);
  if (params->halves_chroma)
    convert_planes (*params, src, dst, 1, 3, scratch);
  if (dst->n_planes == 4)
    write_alpha (src, dst);
  return true;
}
