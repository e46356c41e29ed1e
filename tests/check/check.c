#include "check.h"

#define EXIT_SKIPPED 77

int
check_pick (Check *check, int low, int high)
{
  return g_rand_int_range (check->rand, low, high + 1);
}

const Format *
check_format (Check *check)
{
  static const Format *const formats[] = { &gray8, &gray8, &gray12, &gray16, &nv12, &nv12, &p010,
    &p016, &i420, &i420_10, &y42b, &y444, &rgb, &bgr, &rgba, &bgra, &rgbp };

  return CHECK_ONE_OF (check, formats);
}

Operation
check_peer (Check *check, const char *name)
{
  gpointer peer = NULL;

  if (check->peers && name && !g_module_symbol (check->peers, name, &peer))
    g_error ("%s", g_module_error ());
  return (Operation) peer;
}

static GModule *
open_peers (const char *program)
{
  g_autofree char *folder = g_path_get_dirname (program);
  g_autofree char *path = g_build_filename (folder, "npp-peers.so", NULL);
  GModule *peers = g_module_open (path, G_MODULE_BIND_LOCAL);

  if (!peers)
    g_printerr ("Without NPP: %s\n", g_module_error ());
  return peers;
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

static void
run_cases (Check *check, void (*make_case) (Check *), int cases)
{
  static const int large[][2] = { { 1920, 1080 }, { CUV_MAX_SIDE, 3 }, { 3, CUV_MAX_SIDE },
    { 1, 1 } };

  for (check->index = 0; check->index < cases; check->index++) {
    const int *size =
        check->index % 50 == 49 ? large[check->index / 50 % G_N_ELEMENTS (large)] : NULL;

    check->width = size ? size[0] : pick_side (check, 256, check->light ? 300 : 800);
    check->height = size ? size[1] : pick_side (check, 32, check->light ? 48 : 100);
    check->c.primed = check->cuda.primed = false;
    /* Some kernels share out their work by this. On a small GPU, small frames go as large ones do.
     */
    check->cuda.processors = check->index % 4 == 2 ? check->index / 4 % 3 + 1 : 0;
    make_case (check);
  }
}

int
main (int argc, char **argv)
{
#define LIST_OPERATION(name) { #name, check_##name, bench_##name },
  static const struct {
    const char *name;
    void (*check) (Check *), (*bench) (Check *);
  } operations[] = { FOR_EACH_OPERATION (LIST_OPERATION) };

  Check check = { .width = 3840, .height = 2160, .cuda.cuda = true };
  int seed = 1, cases = 400, ran = 0, failed = 0;
  gboolean bench = FALSE, npp = FALSE;
  g_autofree char *match = NULL;
  const GOptionEntry options[] = {
    { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "Seed of the random cases (1)", "N" },
    { "cases", 0, 0, G_OPTION_ARG_INT, &cases, "Cases for each operation (400)", "N" },
    { "npp", 0, 0, G_OPTION_ARG_NONE, &npp, "Hold measurements to NPP's as well", NULL },
    { "light", 0, 0, G_OPTION_ARG_NONE, &check.light, "Keep cases small, for racecheck", NULL },
    { "bench", 0, 0, G_OPTION_ARG_NONE, &bench, "Time the kernels beside NPP and a copy", NULL },
    { "match", 0, 0, G_OPTION_ARG_STRING, &match, "Time only the rows of these names", "REGEX" },
    { "width", 0, 0, G_OPTION_ARG_INT, &check.width, "Frame width for --bench (3840)", "N" },
    { "height", 0, 0, G_OPTION_ARG_INT, &check.height, "Frame height for --bench (2160)", "N" },
    { 0 },
  };
  g_autoptr (GOptionContext) parser = g_option_context_new ("[OPERATION...]");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (parser, options, NULL);
  if (!g_option_context_parse (parser, &argc, &argv, &error) ||
      !(check.rows = g_regex_new (match ? match : "", 0, 0, &error))) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  if (!CUV_CHECK (&check.cuda, cudaStreamCreate, &check.cuda.stream)) {
    g_print ("no usable GPU (%s)\n", check.cuda.error);
    return EXIT_SKIPPED;
  }

  if (bench || npp)
    check.peers = open_peers (argv[0]);
  if (npp && !check.peers)
    return EXIT_SKIPPED;

  check.rand = g_rand_new_with_seed (seed);
  if (bench)
    bench_begin (&check);
  for (size_t i = 0; i < G_N_ELEMENTS (operations); i++) {
    if (argc > 1 && !g_strv_contains ((const char *const *) argv + 1, operations[i].name))
      continue;
    ran++;
    check.failures = 0;
    g_rand_set_seed (check.rand, seed);
    if (bench) {
      operations[i].bench (&check);
    } else {
      run_cases (&check, operations[i].check, cases);
      g_print ("%s: %d cases with --seed %d, %d failures\n", operations[i].name, cases, seed,
          check.failures);
    }
    failed += check.failures;
  }

  g_rand_free (check.rand);
  g_regex_unref (check.rows);
  if (!ran)
    g_printerr ("No such operation\n");
  return cuv_release_c (&check.c) && cuv_release_cuda (&check.cuda) && ran && !failed
      ? EXIT_SUCCESS
      : EXIT_FAILURE;
}
