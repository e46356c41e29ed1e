#include "series.h"

void
series_next (Check *check, const Picture *scene, int frame, double noise, Picture *picture)
{
  const double gain = frame % 3 == 2 ? 1 + 0.02 * check_pick (check, -9, 9) : 1;

  for (int i = 0; i < scene->host.n_planes; i++) {
    CuvPlane from = scene->host.plane[i], to = picture->host.plane[i];
    const int full = cuv_full_scale (&from), side = from.height / 3, step = from.channels;

    from.width *= step;
    from.channels = to.channels = 1;
    for (int y = 0; y < from.height; y++) {
      for (int x = 0; x < from.width; x++) {
        const guint32 bits = g_rand_int (check->rand);
        const int value = cuv_load (&from, cuv_row (&from, y), x),
                  across = x / step - frame * side / 3;
        const bool covered = across >= 0 && across < side && y >= side && y < 2 * side;
        const double wobble = ((bits & 0xffff) + (bits >> 16)) / 65535.0 - 1;

        cuv_store (&to, cuv_row (&to, y), x,
            (int) ((covered ? full - value : value) * gain + 2.45 * noise * full * wobble));
      }
    }
    device_copy (picture->block[i].device, picture->block[i].host, picture->block[i].size);
  }
}
