#include "resize.h"
#include "operation.h"

const char *const resize_methods[] = { "nearest", "linear", "area", "linear-antialias", "bicubic",
  "lanczos" };

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return cuv_resize_frame (runner, STATE (runner, CuvResizeFrameState), params, src, dst);
}

CuvRect
check_pick_box (Check *check)
{
  const int x = check_pick (check, 0, check->width - 1),
            y = check_pick (check, 0, check->height - 1);

  return (CuvRect){ x, y, check_pick (check, 1, check->width - x),
    check_pick (check, 1, check->height - y) };
}

/* Unchanged, a whole ratio, a very large one, or any. */
static int
pick_output (Check *check, int side)
{
  const int sides[] = { side, side / 2, side / 3, check_pick (check, 1, 4),
    check_pick (check, 1, side), check_pick (check, 1, side),
    check_pick (check, 1, MIN (3 * side, 400)) };
  const int picked = CHECK_ONE_OF (check, sides);

  return MAX (picked, 1);
}

static void
check_resize (Check *check)
{
  const Format *format = check_pick (check, 0, 20) ? check_format (check) : &rgba64;
  const CuvColor color = check_pick_color (check, format);
  const bool halves = check->index % 5 == 0;
  CuvResizeFrame params = { .method = check->index % G_N_ELEMENTS (resize_methods),
    .crop = { 0, 0, check->width, check->height },
    .halved = { color.halved[0], color.halved[1] },
    .cosited = { color.cosited[0], color.cosited[1] } };

  if (check_pick (check, 0, 1))
    params.crop = check_pick_box (check);
  if (!halves && check_pick (check, 0, 2) == 0)
    params.turn = (CuvTurn){ check_pick (check, 0, 1),
      { check_pick (check, 0, 1), check_pick (check, 0, 1) } };
  for (int i = 0; i < CUV_MAX_PLANES * CUV_MAX_CHANNELS; i++)
    params.fill[i / 4][i % 4] = check_pick (check, 0, (1 << format->depth) - 1);

  OperationCase job = { run, &params, .in = format, .out = format };
  int *sides[] = { &params.crop.width, &params.crop.height };
  for (int axis = 0; axis < 2; axis++) {
    int *side = sides[axis ^ params.turn.transposed];

    *side -= halves && *side > 1 ? *side % 2 : 0;
    job.out_size[axis] = halves ? MAX (*side / 2, 1) : pick_output (check, *side);
  }
  params.to = cuv_fit (halves ? CUV_FIT_STRETCH : check_pick (check, CUV_FIT_STRETCH, CUV_FIT_CROP),
      1, *sides[params.turn.transposed], *sides[!params.turn.transposed], job.out_size);

  check_operation (check, &job, "%s, crop %d,%d,%d,%d, turn %d%d%d, to %d,%d,%d,%d of %dx%d",
      resize_methods[params.method], params.crop.x, params.crop.y, params.crop.width,
      params.crop.height, params.turn.transposed, params.turn.mirrored[0], params.turn.mirrored[1],
      params.to.x, params.to.y, params.to.width, params.to.height, job.out_size[0],
      job.out_size[1]);
}

static void
bench_size (Check *check, const Format *format, CuvResizeMethod method, const char *size, int width,
    int height)
{
  g_autofree char *name =
      g_strdup_printf ("Resize to %s, %s, %s", size, resize_methods[method], format->name);
  const CuvColor color = check_usual_color (format);
  const CuvResizeFrame params = { method, { 0, 0, check->width, check->height },
    { .transposed = width < height, .mirrored = { width < height, false } },
    { 0, 0, width, height }, { color.halved[0], color.halved[1] },
    { color.cosited[0], color.cosited[1] }, { { 0 } } };
  const bool has_peer =
      format == &rgb && method != CUV_RESIZE_NEAREST && method != CUV_RESIZE_LINEAR_ANTIALIAS;

  bench_sized_row (check,
      &(BenchRow){ name, run, &params, format, format, FILL_NATURAL, has_peer ? "resize_rgb" : NULL,
          method },
      (BenchSizes){ width, height, 0 });
}

static void
bench_resize (Check *check)
{
  static const Format *const formats[] = { &rgb, &gray8, &nv12, &p010 };
  const int width = check->width, height = check->height;

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    for (CuvResizeMethod method = 0; method < G_N_ELEMENTS (resize_methods); method++)
      bench_size (check, formats[i], method, "half", width / 2, height / 2);
  /* From 4K that is 1366x768: a ratio without a short cut. */
  for (CuvResizeMethod method = 0; method < G_N_ELEMENTS (resize_methods); method++)
    bench_size (check, &rgb, method, "0.356", width * 1366 / 3840, height * 768 / 2160);
  bench_size (check, &nv12, CUV_RESIZE_BICUBIC, "half, turned", height / 2, width / 2);
}

CHECK_OPERATION (resize)
