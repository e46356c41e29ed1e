#include "resize/resize.h"
#include "peer.h"

#define SIDE 640 /* Of the tensor. */
#define PADDING 114

/* params is our method. */
PEER (resize_rgb)
{
  static const NppiInterpolationMode modes[] = { [CUV_RESIZE_LINEAR] = NPPI_INTER_LINEAR,
    [CUV_RESIZE_AREA] = NPPI_INTER_SUPER,
    [CUV_RESIZE_BICUBIC] = NPPI_INTER_CUBIC,
    [CUV_RESIZE_LANCZOS] = NPPI_INTER_LANCZOS };

  return peer_prepare (runner, 0) &&
      NPP (runner, nppiResize_8u_C3R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          all_of (size_of (src)), DATA_AND_PITCH (dst->plane[0]), size_of (dst),
          all_of (size_of (dst)), modes[*(const int *) params], context);
}

/* params is the height of the picture in the tensor. The planes are split while they are still
 * bytes, and then become floats in one call, as one tall picture. */
PEER (nv12_to_tensor)
{
  static int padded_for;
  const NppiSize frame = size_of (src), inside = { SIDE, *(const int *) params },
                 tall = { SIDE, 3 * SIDE };
  const ptrdiff_t area = (ptrdiff_t) SIDE * SIDE,
                  top = (ptrdiff_t) (SIDE - inside.height) / 2 * SIDE;
  const int pitch = cuv_div_up (3 * frame.width, 256) * 256;
  Npp8u *planar = peer_prepare (runner, 0);

  if (!planar)
    return false;
  /* A program would write the padding only once too. */
  if (padded_for != inside.height &&
      !NPP (runner, nppiSet_8u_C1R_Ctx, PADDING, planar, SIDE, tall, context))
    return false;
  padded_for = inside.height;

  const Npp8u *const nv12[] = { src->plane[0].data, src->plane[1].data };
  Npp8u *const planes[] = { planar + top, planar + area + top, planar + 2 * area + top };
  Npp8u *small = planar + 3 * area, *large = small + 3 * area;

  return NPP (runner, nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx, nv12, (int) src->plane[0].pitch, large,
             pitch, frame, context) &&
      NPP (runner, nppiResize_8u_C3R_Ctx, large, pitch, frame, all_of (frame), small, 3 * SIDE,
          inside, all_of (inside), NPPI_INTER_LINEAR, context) &&
      NPP (runner, nppiCopy_8u_C3P3R_Ctx, small, 3 * SIDE, planes, SIDE, inside, context) &&
      NPP (runner, nppiScale_8u32f_C1R_Ctx, planar, SIDE, (Npp32f *) dst->plane[0].data,
          SIDE * (int) sizeof (float), tall, 0, 1, context);
}
