#include "operation.h"

void
check_limit_area (Check *check, int pixels)
{
  int *side = check_pick (check, 0, 1) ? &check->width : &check->height;
  int *other = side == &check->width ? &check->height : &check->width;

  *side = CLAMP (pixels / *other, 1, *side);
  *other = CLAMP (pixels / *side, 1, *other);
}

void
check_operation (Check *check, const OperationCase *job, const char *description, ...)
{
  g_auto (Picture) src;
  g_auto (Picture) dst;
  const void *const references[] = { job->upper ? job->upper : job->params, job->lower };
  va_list arguments;

  va_start (arguments, description);
  g_autofree char *text = g_strdup_vprintf (description, arguments);
  va_end (arguments);

  picture_init (&src, job->in, check->width, check->height, check->rand, false);
  picture_init (&dst, job->out, job->out_size[0] ? job->out_size[0] : check->width,
      job->out_size[1] ? job->out_size[1] : check->height, check->rand, true);
  for (int frame = 0; frame < 2 + job->more_frames; frame++) {
    const Fill fill = frame == 1 ? FILL_NOISE : check_pick (check, 0, N_FILLS - 1);

    check_next_frame (check);
    picture_fill (&src, fill, check->rand);
    if (frame == 1)
      picture_add_stray_bits (&src, check->rand);
    picture_poison (&dst);
    if (!job->operation (check->device, job->params, &src.device, &dst.device))
      g_error ("%s: %s", text, check->device->error);

    for (int i = 0; i < (job->lower ? 2 : 1); i++) {
      if (!job->operation (check->host, references[i], &src.host, &dst.host))
        g_error ("%s: %s", text, check->host->error);

      g_autofree char *problem =
          job->lower ? picture_compare_bound (&dst, i == 0) : picture_compare (&dst, 0);
      if (problem)
        check_fail (check, job->in, fill, text, problem);
    }
  }
}
