/* Prints a line of JSON for each case, with its figures or its `error`.
 *
 *   build/tests/benchmark/pipelines --clip=1080p.264 [CASE...]
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "benchmark.h"
#include "common/support/json.h"

#define CHAIN                                                                    \
  "cudamedian ! cudahisteq mode=clahe ! cudaconvolve filter=sharpen ! cudastats" \
  " ! cudanv12convert ! video/x-raw,format=RGB"
#define EXIT_REPORTED 3 /* The case has failed, and printed why. */

typedef struct {
  const gchar *name;
  void (*run) (void);
} Case;

static const Case cases[] = {
  { "streams", case_streams },
  { "device-frames", case_device_frames },
  { "round-trip", case_round_trip },
  { "conversion", case_conversion },
  { "memory", case_memory },
  { "host-cores", case_host_cores },
  { "latency", case_latency },
  { "inspection", case_inspection },
};

Device device;
Options options = { .chain = CHAIN, .seconds = 1, .frames = 100000, .shrink = 1 };
static gboolean on_cpu;
static gint timeout = 240;
static GstStructure *result;

void
report (const gchar *field, ...)
{
  va_list arguments;

  va_start (arguments, field);
  gst_structure_set_valist (result, field, arguments);
  va_end (arguments);
}

/* Other threads may still be in the driver, so no exit handler may run. */
G_NORETURN static void
end_case (const gchar *error)
{
  /* Of several streams that fail, the first speaks. */
  flockfile (stdout);
  if (error)
    report ("error", G_TYPE_STRING, error, NULL);
  puts (gst_cuda_vision_to_json (result));
  fflush (stdout);
  _exit (error ? EXIT_REPORTED : EXIT_SUCCESS);
}

void
fail (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  const gchar *error = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  end_case (error);
}

static Device
open_device (void)
{
  if (on_cpu)
    return open_cpu ();
#if CUV_HAVE_CUDA
  return open_cuda ();
#else
  fail ("There is no usable GPU: this was built without CUDA");
#endif
}

G_NORETURN static void
run_here (const Case *test, const gchar *version)
{
  alarm (timeout);
  gst_init (NULL, NULL);
  result = gst_structure_new (
      "result", "case", G_TYPE_STRING, test->name, "gstreamer", G_TYPE_STRING, version, NULL);
  if (!g_str_equal (options.chain, CHAIN))
    report ("chain", G_TYPE_STRING, options.chain, NULL);
  device = open_device ();
  report ("device", G_TYPE_STRING, device.name, "backend", G_TYPE_STRING, device.backend, NULL);
  test->run ();
  end_case (NULL);
}

/* A process of its own keeps a hang, a crash or leftover memory from the next case. */
static gboolean
run_apart (const Case *test)
{
  guint major, minor, micro, nano;
  int status;

  gst_version (&major, &minor, &micro, &nano);
  g_autofree gchar *version = g_strdup_printf ("%u.%u.%u", major, minor, micro);
  const pid_t child = fork ();
  if (child == 0)
    run_here (test, version);
  if (child < 0 || waitpid (child, &status, 0) < 0)
    g_error ("%s: %s", test->name, g_strerror (errno));
  if (WIFEXITED (status) && (status == 0 || WEXITSTATUS (status) == EXIT_REPORTED))
    return status == 0;

  printf ("{\"case\":\"%s\",\"gstreamer\":\"%s\",\"error\":\"", test->name, version);
  if (WIFEXITED (status))
    printf ("Exit status %d\"}\n", WEXITSTATUS (status));
  else if (WTERMSIG (status) == SIGALRM)
    printf ("Timed out after %d s\"}\n", timeout);
  else
    printf ("%s\"}\n", g_strsignal (WTERMSIG (status)));
  fflush (stdout);
  return FALSE;
}

static const Case *
find_case (const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if (g_str_equal (cases[i].name, name))
      return &cases[i];
  return NULL;
}

static gchar *
parse_arguments (int *argc, char ***argv)
{
  const GOptionEntry entries[] = {
    { "clip", 0, 0, G_OPTION_ARG_FILENAME, &options.clip, "1080p H.264 to decode", "FILE" },
    { "chain", 0, 0, G_OPTION_ARG_FILENAME, &options.chain, "Other elements to time", "TEXT" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &options.seconds, "Time for each rate (1)", "S" },
    { "streams", 0, 0, G_OPTION_ARG_INT, &options.streams, "Decoders (16, 64 or 140)", "N" },
    { "frames", 0, 0, G_OPTION_ARG_INT, &options.frames, "Frames for memory (100000)", "N" },
    { "timeout", 0, 0, G_OPTION_ARG_INT, &timeout, "Seconds that a case may take (240)", "S" },
    { "cpu", 0, 0, G_OPTION_ARG_NONE, &on_cpu, "Use openh264dec and backend=cpu", NULL },
    { "shrink", 0, 0, G_OPTION_ARG_INT, &options.shrink, "Divide raw frames' sides (1)", "N" },
    { 0 },
  };
  g_autoptr (GOptionContext) parser = g_option_context_new (
      "[streams|device-frames|round-trip|conversion|memory|host-cores|latency|inspection...]");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (parser, entries, NULL);
  if (!g_option_context_parse (parser, argc, argv, &error))
    return g_strdup (error->message);
  if (!(options.seconds > 0 && options.seconds <= timeout))
    return g_strdup ("--seconds must be above 0, and within --timeout");
  if (options.streams < 0 || options.frames < 1 || options.shrink < 1)
    return g_strdup ("--streams, --frames and --shrink must be at least 1");
  for (int i = 1; i < *argc; i++)
    if (!find_case ((*argv)[i]))
      return g_strdup_printf ("There is no case %s; --help lists them", (*argv)[i]);
  return NULL;
}

int
main (int argc, char **argv)
{
  g_autofree gchar *problem = parse_arguments (&argc, &argv);
  gboolean ok = TRUE;

  if (problem) {
    g_printerr ("%s\n", problem);
    return EXIT_FAILURE;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if (argc == 1 || g_strv_contains ((const gchar *const *) argv + 1, cases[i].name))
      ok &= run_apart (&cases[i]);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
