#include "warp/pixel.h"

static inline void
warp_pixels (const CuvWarpPlane *plane, int channels, int taps)
{
  const CuvPlane *dst = &plane->dst;

  for (int y = 0; y < dst->height; y++)
    for (int x = 0; x < dst->width; x++) {
      int values[4];

      cuv_warp_pixel (plane, channels, taps, x, y, values);
      for (int c = 0; c < channels; c++)
        cuv_store (dst, cuv_row (dst, y) + c * dst->bytes, x, values[c]);
    }
}

/* With constants, the compiler unrolls the usual cases. */
__attribute__ ((flatten)) static void
warp_plane (CuvWarpPlane plane)
{
  if (cuv_warp_taps (plane.method) == 4)
    warp_pixels (&plane, plane.dst.channels, 4);
  else if (plane.dst.channels == 1)
    warp_pixels (&plane, 1, 2);
  else
    warp_pixels (&plane, plane.dst.channels, 2);
}

#ifdef __x86_64__
/* The same bytes, but fmaf and floorf are instructions and not calls. */
__attribute__ ((target ("fma"), flatten)) static void
warp_plane_with_fma (CuvWarpPlane plane)
{
  warp_plane (plane);
}
#endif

bool
cuv_warp_c (CuvRunner *runner, const CuvWarp *params, const CuvImage *src, const CuvImage *dst)
{
  void (*warp) (CuvWarpPlane) = warp_plane;

#ifdef __x86_64__
  if (__builtin_cpu_supports ("fma"))
    warp = warp_plane_with_fma;
#endif
  for (int i = 0; i < dst->n_planes; i++)
    warp (cuv_warp_plane (params, src, dst, i));
  return true;
}
