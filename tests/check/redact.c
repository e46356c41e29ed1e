#include "redact/redact.h"
#include "boxes.h"
#include "operation.h"

typedef struct {
  CuvRedact params;
  const uint8_t *device_mask;
  const CuvRunner *device;
} Job;

static bool
run (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = data;
  CuvRedact params = job->params;

  if (runner == job->device)
    params.mask = job->device_mask;
  return CUV_RUN (cuv_redact, runner, STATE (runner, CuvRedactState), &params, src, dst);
}

static void
check_redact (Check *check)
{
  /* Around what fits in a kernel's arguments, and what a block looks at in one step. */
  static const int counts[] = { 0, 1, 1, 2, 3, 5, 16, 32, 33, 257, 600 },
                   sizes[] = { 0, 0, 0, 2, 3, 7, 16, 45, 300, CUV_MAX_SIDE };
  const Format *format = check_format (check);
  const size_t pixels = (size_t) check->width * check->height;
  const int count = CHECK_ONE_OF (check, counts);
  g_autofree CuvRedactBox *boxes = g_new (CuvRedactBox, count);
  g_autofree uint8_t *mask = g_malloc (pixels);
  uint8_t *device_mask = device_new (pixels);
  Job job = { { check->index % 3, CHECK_ONE_OF (check, sizes), { 0 },
                  { format->halved[0], format->halved[1] }, boxes, count, mask },
    device_mask, check->device };

  for (int c = 0; c < 3; c++)
    job.params.fill[c] = check_pick (check, 0, (1 << format->depth) - 1);
  for (int i = 0; i < count; i++)
    boxes[i] = (CuvRedactBox){ pick_box (check), check_pick (check, 0, 4) == 0 };
  for (size_t i = 0; i < pixels; i++)
    mask[i] = check_pick (check, 0, 3) == 0;
  device_copy (device_mask, mask, pixels);
  check_operation (check, &(OperationCase){ run, &job, .in = format, .out = format },
      "method %d, size %d, %d boxes", job.params.method, job.params.size, count);
  device_free (device_mask);
}

static void
bench_boxes (Check *check, const char *what, const Format *format, CuvRedact params)
{
  static const char *const methods[] = { "pixelate", "blur", "fill" };
  g_autofree char *name =
      g_strdup_printf ("Hiding %s, %s, %s", what, methods[params.method], format->name);

  memcpy (params.halved, format->halved, sizeof params.halved);
  bench_row (check,
      &(BenchRow){ name, run, &(Job){ .params = params }, format, format, FILL_NATURAL, NULL, 0 });
}

static void
bench_redact (Check *check)
{
  CuvRedactBox boxes[1000];

  for (int i = 0; i < PEOPLE; i++)
    boxes[i] = (CuvRedactBox){ person (check, i), false };
  for (CuvRedactMethod method = 0; method <= CUV_REDACT_FILL; method++)
    bench_boxes (check, "16 regions", &nv12, (CuvRedact){ method, .boxes = boxes, PEOPLE });
  bench_boxes (check, "16 regions", &rgb, (CuvRedact){ .boxes = boxes, PEOPLE });

  for (size_t i = 0; i < G_N_ELEMENTS (boxes); i++)
    boxes[i] = (CuvRedactBox){ { check_pick (check, 0, check->width / 2),
                                   check_pick (check, 0, check->height / 2),
                                   cuv_div_up (check->width, 2), cuv_div_up (check->height, 2) },
      false };
  bench_boxes (check, "1000 large regions", &nv12,
      (CuvRedact){ CUV_REDACT_BLUR, .boxes = boxes, G_N_ELEMENTS (boxes) });
}

CHECK_OPERATION (redact)
