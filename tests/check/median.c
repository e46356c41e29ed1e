#include "median/median.h"
#include "operation.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_median, runner, STATE (runner, CuvMedianState), params, src, dst);
}

static void
check_median (Check *check)
{
  static const int largest_radius[] = { 1, 3, 8, 8, 20, CUV_MEDIAN_MAX_SIZE / 2 };
  const Format *format = check_format (check);
  CuvMedian params = { .size = 3 + check->index / 3 % 3 * 2, .percentile = 50 };

  params.chroma = check_pick (check, 0, 2) ? CUV_CHROMA_FILTER : CUV_CHROMA_KEEP;
  /* A third of the cases for each CUDA method. */
  if (check->index % 3) {
    const int radius = CHECK_ONE_OF (check, largest_radius);

    params.size = 1 + 2 * (check_pick (check, 0, 2) ? check_pick (check, 1, radius) : radius);
    params.shape = check->index % 6 == 1 ? CUV_SHAPE_SQUARE
                                         : check_pick (check, CUV_SHAPE_SQUARE, CUV_SHAPE_DISC);
    params.percentile =
        check->index % 3 == 1 ? 100 * check_pick (check, 0, 1) : check_pick (check, 1, 99);
  }
  check_limit_area (check, 600000 / (params.size + format->depth));
  check_operation (check, &(OperationCase){ run, &params, .in = format, .out = format },
      "size %d, shape %d, percentile %g, chroma %d", params.size, params.shape, params.percentile,
      params.chroma);
}

static void
bench_median (Check *check)
{
  static const int sizes[] = { 3, 5, 7, 9, 15, 31, 63, 127 },
                   erosions[] = { 3, 5, 7, 9, 15, 31, 63, 127 };
  static const char *const shapes[] = { "square", "cross", "disc" };

  /* NPP takes seconds for a frame with the larger windows. */
  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    bench_layouts (check, run, &(CuvMedian){ .size = sizes[i], .percentile = 50 },
        sizes[i] < 31 ? "median" : NULL, sizes[i], "Median %d", sizes[i]);
  bench_row (check,
      &(BenchRow){ "Median 31, beside NPP", run, &(CuvMedian){ .size = 31, .percentile = 50 },
          &gray8, &gray8, FILL_NATURAL, "median", 31 });
  for (CuvShape shape = CUV_SHAPE_CROSS; shape <= CUV_SHAPE_DISC; shape++)
    for (int size = 3; size <= 31; size += size == 3 ? 2 : 26)
      bench_layouts (check, run, &(CuvMedian){ size, shape, 50, CUV_CHROMA_FILTER }, NULL, 0,
          "Median %d, %s", size, shapes[shape]);

  for (CuvShape shape = CUV_SHAPE_SQUARE; shape <= CUV_SHAPE_DISC; shape++) {
    g_autofree char *peer = g_strconcat ("erode_", shapes[shape], NULL);

    for (size_t i = 0; i < G_N_ELEMENTS (erosions); i++)
      if (shape == CUV_SHAPE_SQUARE || erosions[i] == 5 || erosions[i] == 31)
        bench_layouts (check, run, &(CuvMedian){ .size = erosions[i], .shape = shape },
            shape != CUV_SHAPE_SQUARE ? peer
                : erosions[i] <= 9    ? "erode_square erode_in_two"
                                      : "erode_in_two",
            erosions[i], "Erosion %d, %s", erosions[i], shapes[shape]);
  }
}

CHECK_OPERATION (median)
