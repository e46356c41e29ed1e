#include "picture.h"

#include "record.h"

#define GUARD 64
#define POISON 0xa5

/* clang-format off */
#define PLANAR { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } }
#define SEMI_PLANAR { { 0, 0, 1 }, { 1, 0, 2 }, { 1, 1, 2 } }
const Format gray8 = { "GRAY8", CUV_MODEL_GRAY, 8, 0, { 0, 0 }, { { 0, 0, 1 } } };
const Format gray12 = { "GRAY12", CUV_MODEL_GRAY, 12, 0, { 0, 0 }, { { 0, 0, 1 } } };
const Format gray16 = { "GRAY16", CUV_MODEL_GRAY, 16, 0, { 0, 0 }, { { 0, 0, 1 } } };
const Format nv12 = { "NV12", CUV_MODEL_YUV, 8, 0, { 1, 1 }, SEMI_PLANAR };
const Format p010 = { "P010", CUV_MODEL_YUV, 10, 6, { 1, 1 }, SEMI_PLANAR };
const Format p016 = { "P016", CUV_MODEL_YUV, 16, 0, { 1, 1 }, SEMI_PLANAR };
const Format i420 = { "I420", CUV_MODEL_YUV, 8, 0, { 1, 1 }, PLANAR };
const Format i420_10 = { "I420_10", CUV_MODEL_YUV, 10, 0, { 1, 1 }, PLANAR };
const Format y42b = { "Y42B", CUV_MODEL_YUV, 8, 0, { 1, 0 }, PLANAR };
const Format y444 = { "Y444", CUV_MODEL_YUV, 8, 0, { 0, 0 }, PLANAR };
const Format yuy2 = { "YUY2", CUV_MODEL_YUV, 8, 0, { 1, 0 }, { { 0, 0, 2 }, { 0, 1, 4 }, { 0, 3, 4 } } };
const Format uyvy = { "UYVY", CUV_MODEL_YUV, 8, 0, { 1, 0 }, { { 0, 1, 2 }, { 0, 0, 4 }, { 0, 2, 4 } } };
const Format rgb = { "RGB", CUV_MODEL_RGB, 8, 0, { 0, 0 }, { { 0, 0, 3 }, { 0, 1, 3 }, { 0, 2, 3 } } };
const Format bgr = { "BGR", CUV_MODEL_RGB, 8, 0, { 0, 0 }, { { 0, 2, 3 }, { 0, 1, 3 }, { 0, 0, 3 } } };
const Format rgba = { "RGBA", CUV_MODEL_RGB, 8, 0, { 0, 0 }, { { 0, 0, 4 }, { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } } };
const Format bgra = { "BGRA", CUV_MODEL_RGB, 8, 0, { 0, 0 }, { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 }, { 0, 3, 4 } } };
const Format rgbp = { "RGBP", CUV_MODEL_RGB, 8, 0, { 0, 0 }, PLANAR };
const Format p012 = { "P012", CUV_MODEL_YUV, 12, 4, { 1, 1 }, SEMI_PLANAR };
const Format i422_10 = { "I422_10", CUV_MODEL_YUV, 10, 0, { 1, 0 }, PLANAR };
const Format y444_16 = { "Y444_16", CUV_MODEL_YUV, 16, 0, { 0, 0 }, PLANAR };
const Format rgbp10 = { "RGBP10", CUV_MODEL_RGB, 10, 0, { 0, 0 }, PLANAR };
const Format rgbp16 = { "RGBP16", CUV_MODEL_RGB, 16, 0, { 0, 0 }, PLANAR };
const Format rgba64 = { "RGBA64", CUV_MODEL_RGB, 16, 0, { 0, 0 }, { { 0, 0, 4 }, { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } } };
/* clang-format on */

static int
component_side (const Format *format, int component, int axis, int side)
{
  return component > 0 && format->halved[axis] ? (side + 1) / 2 : side;
}

CuvImage
split_components (const Format *format, const CuvImage *image, int width)
{
  CuvImage split = { 0 };

  for (int i = 0; i < CUV_MAX_PLANES && format->component[i].step; i++) {
    CuvPlane plane = image->plane[format->component[i].plane];

    plane.data += format->component[i].offset * plane.bytes;
    plane.channels = format->component[i].step;
    plane.width = component_side (format, i, 0, width);
    split.plane[split.n_planes++] = plane;
  }
  return split;
}

static void
allocate_plane (Picture *picture, int index, GRand *rand, int guard)
{
  static const int alignments[] = { 16, 16, 4, 1 };
  CuvPlane *plane = &picture->host.plane[index];
  const int picked = rand ? alignments[g_rand_int_range (rand, 0, 4)] : 256;
  const int alignment = MAX (picked, plane->bytes);
  const int offset = guard + (rand ? alignment * g_rand_int_range (rand, 0, 4) : 0);

  plane->pitch = alignment *
      (cuv_div_up (cuv_row_bytes (plane), alignment) + (rand ? g_rand_int_range (rand, 0, 4) : 0));
  const size_t size = offset + plane->pitch * (plane->height - 1) + cuv_row_bytes (plane) + guard;
  picture->block[index].size = size;
  picture->block[index].host = g_malloc0 (size);
  picture->block[index].device = device_new (size);

  picture->device.plane[index] = *plane;
  picture->device.plane[index].data = picture->block[index].device + offset;
  plane->data = picture->block[index].host + offset;
}

void
picture_init (
    Picture *picture, const Format *format, int width, int height, GRand *rand, bool guarded)
{
  const bool packed_pairs = format->halved[0] && format->component[1].plane == 0;

  *picture = (Picture){ .format = format };
  for (int i = 0, index = 0; i < CUV_MAX_PLANES && format->component[i].step; i++) {
    if (format->component[i].plane < index)
      continue;
    picture->host.plane[index] = (CuvPlane){
      .width = packed_pairs ? width + width % 2 : component_side (format, i, 0, width),
      .height = component_side (format, i, 1, height),
      .channels = format->component[i].step,
      .bytes = cuv_div_up (format->depth, 8),
      .depth = format->depth,
      .shift = format->shift,
    };
    allocate_plane (picture, index, rand, guarded ? GUARD : 0);
    picture->host.n_planes = picture->device.n_planes = ++index;
  }
}

void
picture_clear (Picture *picture)
{
  for (int i = 0; i < picture->host.n_planes; i++) {
    g_free (picture->block[i].host);
    device_free (picture->block[i].device);
  }
}

/* tests/benchmark/opencv.py has the same. */
static bool
in_disc (int x, int y)
{
  const int across = x % 92 - 45, down = y % 90 - 45, radius = 8 + (x / 92 * 7 + y / 90 * 13) % 32;

  return across * across + down * down <= radius * radius;
}

static int
make_sample (Fill fill, int x, int y, int full, guint32 constant, guint32 noise)
{
  switch (fill) {
    case FILL_NATURAL:
      return (int) ((40 + (x / 7 + y / 5 + constant % 64) % 150 + (x / 90 + y / 70) % 2 * 30) *
              (full / 255) +
          noise % (9 * (full / 255)));
    case FILL_FLAT:
      return (int) (constant & full);
    case FILL_NEAR_ZERO:
      return (int) (noise % 3);
    case FILL_NEAR_MAX:
      return full - (int) (noise % 3);
    case FILL_EXTREMES:
      return noise % 2 ? full : 0;
    case FILL_CHECKERS:
      return (x / 8 + y / 8) % 2 * full;
    case FILL_DOTS:
      return x % 3 || y % 3 ? 0 : full;
    case FILL_DISCS:
      return in_disc (x, y) * full;
    default:
      return (int) (noise & full);
  }
}

static void
upload (const Picture *picture, int i)
{
  device_copy (picture->block[i].device, picture->block[i].host, picture->block[i].size);
}

void
picture_fill (Picture *picture, Fill fill, GRand *rand)
{
  for (int i = 0; i < picture->host.n_planes; i++) {
    CuvPlane samples = picture->host.plane[i];
    const guint32 constant = g_rand_int (rand);

    /* Padding differs from any flat fill, so that reading it shows. */
    memset (picture->block[i].host, (int) ~constant, picture->block[i].size);
    samples.width *= samples.channels;
    samples.channels = 1;
    for (int y = 0; y < samples.height; y++)
      for (int x = 0; x < samples.width; x++)
        cuv_store (&samples, cuv_row (&samples, y), x,
            make_sample (fill, x, y, (1 << samples.depth) - 1, constant, g_rand_int (rand)));
    upload (picture, i);
  }
}

void
picture_poison (Picture *picture)
{
  for (int i = 0; i < picture->host.n_planes; i++) {
    memset (picture->block[i].host, POISON, picture->block[i].size);
    upload (picture, i);
  }
}

static int
read_sample (const CuvPlane *plane, const uint8_t *sample)
{
  return plane->bytes == 1 ? sample[0] : sample[0] | sample[1] << 8;
}

static char *
compare (const Picture *picture, int below, int above, bool mostly_equal)
{
  for (int i = 0; i < picture->host.n_planes; i++) {
    const CuvPlane *plane = &picture->host.plane[i];
    const uint8_t *c = picture->block[i].host;
    const ptrdiff_t size = (ptrdiff_t) picture->block[i].size, start = plane->data - c;
    g_autofree uint8_t *cuda = g_malloc (size);
    const int poison = read_sample (plane, (const uint8_t[]){ POISON, POISON });
    ptrdiff_t inexact = 0;

    device_copy (cuda, picture->block[i].device, size);
    record_output (cuda, size);
    for (ptrdiff_t at = 0; at < size; at += plane->bytes) {
      const ptrdiff_t x = (at - start) % plane->pitch, y = (at - start) / plane->pitch;
      const bool guard = at < start || y >= plane->height || x >= cuv_row_bytes (plane);
      const int want = read_sample (plane, c + at), got = read_sample (plane, cuda + at);

      if (guard ? want != poison || got != poison
                : want - got > below << plane->shift || got - want > above << plane->shift)
        return g_strdup_printf (
            "%s %td of row %td in plane %d (pitch %td, offset %td): C %d, CUDA %d",
            guard ? "guard byte" : "byte", x, y, i, plane->pitch, start, want, got);
      inexact += want != got;
    }
    /* A tolerance is for sums that fall next to a tie. It must not hide a bias. */
    if (mostly_equal && inexact > 8 + size / 50)
      return g_strdup_printf ("%td samples of plane %d differ", inexact, i);
  }
  return NULL;
}

char *
picture_compare (const Picture *picture, int tolerance)
{
  return compare (picture, tolerance, tolerance, true);
}

char *
picture_compare_bound (const Picture *picture, bool upper)
{
  const int any = cuv_full_scale (picture->host.plane);

  return compare (picture, upper ? any : 0, upper ? 0 : any, false);
}

void
picture_add_stray_bits (Picture *picture, GRand *rand)
{
  for (int i = 0; i < picture->host.n_planes && picture->host.plane[i].bytes == 2; i++) {
    const CuvPlane *plane = &picture->host.plane[i];
    const int unused = ~(cuv_full_scale (plane) << plane->shift);

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width * plane->channels; x += g_rand_int_range (rand, 1, 20))
        ((uint16_t *) cuv_row (plane, y))[x] |= g_rand_int (rand) & unused;
    upload (picture, i);
  }
}
