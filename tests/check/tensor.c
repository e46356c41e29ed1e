#include "tensor/tensor.h"
#include "resize.h"

#define MAX_ENTRIES 150
#define BENCH_ROW 12288 /* The bytes in a row of the picture that holds a tensor. */

typedef struct {
  CuvTensor params;
  const Format *format;
  int count;
  CuvPlacement placements[MAX_ENTRIES];
} Case;

static bool
make (CuvRunner *runner, const Case *job, const CuvImage *src, void *tensor)
{
  const CuvImage components = split_components (job->format, src, src->plane[0].width);

  return cuv_tensor (runner, STATE (runner, CuvTensorState), &job->params, &components,
      job->placements, job->count, tensor);
}

static void
place (Case *job, CuvRect box, CuvFit fit, double crop_fraction)
{
  job->placements[job->count++] =
      (CuvPlacement){ box, cuv_fit (fit, crop_fraction, box.width, box.height, job->params.size) };
}

static void
pick_case (Check *check, Case *job)
{
  static const CuvType types[] = { CUV_TYPE_UINT8, CUV_TYPE_FLOAT16, CUV_TYPE_FLOAT32 };
  const int count =
      check->index % 7 ? check_pick (check, 1, 4) : check_pick (check, 60, MAX_ENTRIES);
  const int largest = count > 4 ? 12 : 100;
  const CuvFit fit = check_pick (check, CUV_FIT_STRETCH, CUV_FIT_CROP);
  CuvTensor *params = &job->params;

  job->format = check_pick (check, 0, 2) ? check_format (check) : &nv12;
  *params = (CuvTensor){ .method = check->index % G_N_ELEMENTS (resize_methods),
    .color = check_pick_color (check, job->format) };
  params->color.limited &= job->format->model == CUV_MODEL_YUV || check_pick (check, 0, 3) == 0;
  params->size[0] = check_pick (check, 1, largest);
  params->size[1] = check_pick (check, 1, largest);
  params->order = check_pick (check, CUV_ORDER_RGB, CUV_ORDER_GRAY);
  params->layout = check_pick (check, CUV_LAYOUT_NCHW, CUV_LAYOUT_NHWC);
  params->type = CHECK_ONE_OF (check, types);
  params->interlaced = check_pick (check, 0, 5) == 0;
  for (int c = 0; c < 3; c++) {
    params->mean[c] = (float) g_rand_double (check->rand);
    params->std[c] = (float) g_rand_double_range (check->rand, 0.1, 1);
    params->fill[c] = check_pick (check, 0, 255);
  }

  const double crop_fraction = check_pick (check, 0, 1) ? 1 : 0.875;
  while (job->count < count) {
    CuvRect box =
        count > 1 ? check_pick_box (check) : (CuvRect){ 0, 0, check->width, check->height };

    box.width = count > 4 ? MIN (box.width, 40) : box.width;
    box.height = count > 4 ? MIN (box.height, 40) : box.height;
    place (job, box, fit, crop_fraction);
  }
}

static void
compare_frame (Check *check, const Case *job, const Picture *src, Fill fill)
{
  const CuvTensor *params = &job->params;
  const size_t size = job->count * cuv_tensor_entry_size (params);
  g_autofree uint8_t *want = g_malloc (size), *got = g_malloc (size);
  void *tensor = device_new (size);
  size_t at = 0;

  if (!cuv_fill (check->device, tensor, 0xa5, size) ||
      !make (check->device, job, &src->device, tensor) ||
      !cuv_download (check->device, got, tensor, size, NULL) ||
      !make (check->host, job, &src->host, want))
    g_error ("%s%s", check->device->error, check->host->error);
  device_free (tensor);
  record_output (got, size);

  while (at < size && want[at] == got[at])
    at++;
  if (at == size)
    return;

  g_autofree char *text =
      g_strdup_printf ("%d of %dx%d, %s, order %d, layout %d, type %d, fields %d", job->count,
          params->size[0], params->size[1], resize_methods[params->method], params->order,
          params->layout, params->type, params->interlaced);
  g_autofree char *problem = g_strdup_printf ("byte %zu: C %d, CUDA %d", at, want[at], got[at]);
  check_fail (check, job->format, fill, text, problem);
}

static void
check_tensor (Check *check)
{
  Case job = { 0 };
  g_auto (Picture) src;

  pick_case (check, &job);
  picture_init (&src, job.format, check->width, check->height, check->rand, false);
  /* The second frame finds its weights made, and the third has other boxes. */
  for (int frame = 0; frame < 3; frame++) {
    const Fill fill = frame ? FILL_NOISE : check_pick (check, 0, N_FILLS - 1);

    if (frame == 2)
      job.placements[0].from = (CuvRect){ 0, 0, MIN (check->width, 9), MIN (check->height, 7) };
    check_next_frame (check);
    picture_fill (&src, fill, check->rand);
    picture_add_stray_bits (&src, check->rand);
    compare_frame (check, &job, &src, fill);
  }
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return make (runner, params, src, dst->plane[0].data);
}

/* As in a video, no two frames have the same boxes, so no weights can be kept. */
static bool
run_moving (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  static int calls;
  Case job = *(const Case *) params;

  job.placements[0].from.width -= calls++ % 2;
  return run (runner, &job, src, dst);
}

static Case
bench_case (const Format *format, CuvResizeMethod method, int side, CuvType type)
{
  return (Case){ .params = { .method = method,
                     .size = { side, side },
                     .type = type,
                     .std = { 1, 1, 1 },
                     .color = check_usual_color (format) },
    .format = format };
}

static void
time_case (Check *check, const char *what, const Case *job, size_t bytes_read)
{
  g_autofree char *name = g_strdup_printf (
      "Tensor %s, %s, %s", what, resize_methods[job->params.method], job->format->name);
  const size_t size = job->count * cuv_tensor_entry_size (&job->params);
  const bool has_peer =
      job->format == &nv12 && job->params.size[0] == 640 && job->params.type == CUV_TYPE_FLOAT32;

  bench_sized_row (check,
      &(BenchRow){ name, job->count > 1 ? run_moving : run, job, job->format, &gray8, FILL_NATURAL,
          has_peer ? "nv12_to_tensor" : NULL, job->placements[0].to.height },
      (BenchSizes){ BENCH_ROW, cuv_div_up ((int) size, BENCH_ROW), bytes_read });
}

static void
bench_frame (Check *check, const char *what, Case job, CuvFit fit, double crop_fraction)
{
  place (&job, (CuvRect){ 0, 0, check->width, check->height }, fit, crop_fraction);
  time_case (check, what, &job, 0);
}

/* An 8x8 grid of boxes of several sizes, which do not overlap. */
static void
bench_regions (Check *check, CuvResizeMethod method)
{
  Case job = bench_case (&nv12, method, 224, CUV_TYPE_FLOAT32);
  const int width = check->width / 8, height = check->height / 8;
  size_t pixels = 0;

  for (int i = 0; i < 64; i++) {
    const CuvRect box = { i % 8 * width + i % 3, i / 8 * height + i % 2, width * (4 + i % 5) / 9,
      height * (6 + i % 3) / 9 };

    place (&job, box, CUV_FIT_STRETCH, 1);
    pixels += (size_t) box.width * box.height;
  }
  time_case (check, "of 64 regions, 224", &job, pixels * 3 / 2);
}

static void
bench_tensor (Check *check)
{
  const Case yolo = bench_case (&nv12, CUV_RESIZE_LINEAR, 640, CUV_TYPE_FLOAT32);

  bench_frame (check, "640, stretched", yolo, CUV_FIT_STRETCH, 1);
  bench_frame (check, "640, letterbox", yolo, CUV_FIT_LETTERBOX, 1);
  bench_frame (check, "640, letterbox, float16",
      bench_case (&nv12, CUV_RESIZE_LINEAR, 640, CUV_TYPE_FLOAT16), CUV_FIT_LETTERBOX, 1);
  bench_frame (check, "640, letterbox",
      bench_case (&p010, CUV_RESIZE_LINEAR, 640, CUV_TYPE_FLOAT32), CUV_FIT_LETTERBOX, 1);
  bench_frame (check, "224, centre crop",
      bench_case (&nv12, CUV_RESIZE_LINEAR_ANTIALIAS, 224, CUV_TYPE_FLOAT32), CUV_FIT_CROP, 0.875);
  bench_regions (check, CUV_RESIZE_LINEAR);
  bench_regions (check, CUV_RESIZE_BICUBIC);
}

CHECK_OPERATION (tensor)
