#include "check.h"

GPtrArray *check_operations;

void
check_add_operation (const CheckOperation *operation)
{
  if (!check_operations)
    check_operations = g_ptr_array_new ();
  g_ptr_array_add (check_operations, (gpointer) operation);
}

void *
check_state (CuvRunner *runner, const char *name, size_t size)
{
  void *state = g_dataset_get_data (runner, name);

  if (!state)
    g_dataset_set_data_full (runner, name, state = g_malloc0 (size), g_free);
  return state;
}

void
check_release (Check *check)
{
  if (!cuv_release (check->host) || !cuv_release (check->device))
    g_error ("%s", check->device->error);
  g_dataset_destroy (check->host);
  g_dataset_destroy (check->device);
}

int
check_pick (Check *check, int low, int high)
{
  return g_rand_int_range (check->rand, low, high + 1);
}

const Format *
check_format (Check *check)
{
  static const Format *const formats[] = { &gray8, &gray8, &gray12, &gray16, &nv12, &nv12, &p010,
    &p016, &i420, &i420_10, &y42b, &y444, &rgb, &bgr, &rgba, &bgra, &rgbp, &p012, &i422_10,
    &y444_16, &rgbp10, &rgbp16 };

  return CHECK_ONE_OF (check, formats);
}

CuvColor
check_usual_color (const Format *format)
{
  return (CuvColor){ format->model, 0.2126, 0.0722, format->model == CUV_MODEL_YUV, format->depth,
    { format->halved[0], format->halved[1] }, { true, false } };
}

CuvColor
check_pick_color (Check *check, const Format *format)
{
  static const double matrices[][2] = { { 0.299, 0.114 }, { 0.2126, 0.0722 }, { 0.2627, 0.0593 } };
  const double *matrix = CHECK_ONE_OF (check, matrices);
  CuvColor color = check_usual_color (format);

  color.kr = matrix[0];
  color.kb = matrix[1];
  color.limited = check_pick (check, 0, 1);
  color.cosited[0] = check_pick (check, 0, 1);
  color.cosited[1] = check_pick (check, 0, 1);
  return color;
}

Operation
check_peer (Check *check, const char *name)
{
  gpointer peer = NULL;

  if (check->peers && name && !g_module_symbol (check->peers, name, &peer))
    g_error ("%s", g_module_error ());
  return (Operation) peer;
}

void
check_fail (
    Check *check, const Format *format, Fill fill, const char *description, const char *problem)
{
  if (check->failures++ < 10)
    g_print ("  case %d, %s %dx%d, fill %d, %s: %s\n", check->index, format->name, check->width,
        check->height, fill, description, problem);
}

/* Smaller than a window, around the edges of runs and tiles, or anything. */
static int
pick_side (Check *check, int tile, int largest)
{
  switch (check_pick (check, 0, 3)) {
    case 0:
      return check_pick (check, 1, 8);
    case 1:
      return tile * check_pick (check, 1, largest / tile) + check_pick (check, -2, 2);
    case 2:
      return 16 * check_pick (check, 1, largest / 16);
    default:
      return check_pick (check, 1, largest);
  }
}

void
check_pick_size (Check *check)
{
  check->width = pick_side (check, 256, check->light ? 300 : 800);
  check->height = pick_side (check, 32, check->light ? 48 : 100);
}

static void
spoil_scratch (const Check *check)
{
  CuvRunner *runner = check->device;
  const size_t size = cuv_buffer_size (runner, &runner->scratch);

  /* The second pattern is NaN as a float. */
  if (size && !cuv_fill (runner, cuv_scratch (runner, size), check->index % 2 ? 0xa5 : 0xff, size))
    g_error ("%s", runner->error);
}

void
check_next_frame (Check *check)
{
  const int processors = check->device->processors;

  if (check->between_frames)
    check->between_frames (check);
  check->device->processors = processors;
  spoil_scratch (check);
}

static void
expect_clean_counters (Check *check)
{
  CuvRunner *runner = check->device;
  const size_t size = cuv_buffer_size (runner, &runner->counters);
  g_autofree uint8_t *counters = g_malloc (size), *zeros = g_malloc0 (size);

  if (size && !cuv_download (runner, counters, cuv_counters (runner, size), size, NULL))
    g_error ("%s", runner->error);
  if (size && memcmp (counters, zeros, size) != 0)
    check_fail (
        check, &gray8, FILL_NOISE, check->operation->name, "it left counters that are not 0");
}

void
check_run_case (Check *check)
{
  /* Some kernels share out their work by this. On a small GPU, small frames go as large ones do. */
  check->device->processors = check->index % 4 == 2 ? check->index / 4 % 3 + 1 : 0;
  spoil_scratch (check);
  check->operation->check (check);
  expect_clean_counters (check);
}
