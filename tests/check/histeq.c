#include "histeq/histeq.h"
#include "check.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_histeq, runner, params, src, dst);
}

void
check_histeq (Check *check)
{
  static const double limits[] = { 0, 0.01, 2, 2, 5, 40, 1000 };
  static const int tiles[] = { 1, 2, 3, 8, 8, 8, 13, CUV_HISTEQ_MAX_TILES };
  const Format *format = check_filter_format (check);
  CuvHisteq params = { .mode = check->index % 3 ? CUV_HISTEQ_CLAHE : CUV_HISTEQ_GLOBAL };

  params.limited = check_pick (check, 0, 1);
  params.clip_limit = CHECK_ONE_OF (check, limits);
  params.tiles_x = CHECK_ONE_OF (check, tiles);
  params.tiles_y = CHECK_ONE_OF (check, tiles);
  check_operation (check, run, &params, format, format, 0,
      "mode %d, limited %d, clip %g, %dx%d tiles", params.mode, params.limited, params.clip_limit,
      params.tiles_x, params.tiles_y);
}

void
bench_histeq (Check *check)
{
  static const char *const fills[] = {
    [FILL_NOISE] = ", noise", [FILL_NATURAL] = "", [FILL_FLAT] = ", flat"
  };

  for (CuvHisteqMode mode = CUV_HISTEQ_GLOBAL; mode <= CUV_HISTEQ_CLAHE; mode++) {
    for (Fill fill = FILL_NOISE; fill <= FILL_FLAT; fill++) {
      g_autofree char *name =
          g_strconcat (mode == CUV_HISTEQ_CLAHE ? "CLAHE" : "Equalise", fills[fill], NULL);

      bench_row (check,
          &(BenchRow){
              name, run, &(CuvHisteq){ mode, true, 2, 8, 8 }, &gray8, &gray8, fill, NULL, 0 });
    }
  }
}
