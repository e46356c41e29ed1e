#include "check.h"

#define EXIT_SKIPPED 77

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

static void
run_cases (Check *check, int cases)
{
  static const int large[][2] = { { 1920, 1080 }, { CUV_MAX_SIDE, 3 }, { 3, CUV_MAX_SIDE },
    { 1, 1 } };

  for (check->index = 0; check->index < cases; check->index++) {
    const int *size = large[check->index / 50 % G_N_ELEMENTS (large)];

    check->width = size[0];
    check->height = size[1];
    if (check->index % 50 != 49)
      check_pick_size (check);
    check_run_case (check);
  }
}

/* Returns the number of failures. */
static int
run_each (Check *check, gboolean bench, int seed, int cases)
{
  int failures = 0;

  if (bench)
    device_print_name ();
  for (guint i = 0; i < check_operations->len; i++) {
    check->operation = check_operations->pdata[i];
    check->failures = 0;
    g_rand_set_seed (check->rand, seed);
    if (bench) {
      check->operation->bench (check);
    } else {
      run_cases (check, cases);
      g_print ("%s: %d cases with --seed %d, %d failures\n", check->operation->name, cases, seed,
          check->failures);
    }
    failures += check->failures;
  }
  return failures;
}

static void
select_operations (const char *const *names)
{
  for (guint i = check_operations->len; *names && i-- > 0;)
    if (!g_strv_contains (names, ((const CheckOperation *) check_operations->pdata[i])->name))
      g_ptr_array_remove_index (check_operations, i);
}

int
main (int argc, char **argv)
{
  static CuvRunner host, device;
  Check check = { .width = 3840, .height = 2160, .host = &host, .device = &device };
  int seed = 1, cases = 400;
  gboolean bench = FALSE, npp = FALSE, mixed = FALSE, cpu = FALSE, list = FALSE;
  g_autofree char *match = NULL;
  const GOptionEntry options[] = {
    { "list", 0, 0, G_OPTION_ARG_NONE, &list, "Print the names of the operations", NULL },
    { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "Seed of the random cases (1)", "N" },
    { "cases", 0, 0, G_OPTION_ARG_INT, &cases, "Cases for each operation, or in all (400)", "N" },
    { "mixed", 0, 0, G_OPTION_ARG_NONE, &mixed, "Mix the operations on one runner", NULL },
    { "cpu", 0, 0, G_OPTION_ARG_NONE, &cpu, "Put the C versions in the place of CUDA", NULL },
    { "npp", 0, 0, G_OPTION_ARG_NONE, &npp, "Check measurements against NPP's as well", NULL },
    { "light", 0, 0, G_OPTION_ARG_NONE, &check.light, "Keep cases small, for racecheck", NULL },
    { "bench", 0, 0, G_OPTION_ARG_NONE, &bench, "Time the kernels beside NPP and a copy", NULL },
    { "queued", 0, 0, G_OPTION_ARG_NONE, &check.queued, "Leave launching out of the times", NULL },
    { "match", 0, 0, G_OPTION_ARG_STRING, &match, "Time only the rows of these names", "REGEX" },
    { "width", 0, 0, G_OPTION_ARG_INT, &check.width, "Frame width for --bench (3840)", "N" },
    { "height", 0, 0, G_OPTION_ARG_INT, &check.height, "Frame height for --bench (2160)", "N" },
    { 0 },
  };
  g_autoptr (GOptionContext) parser = g_option_context_new ("[OPERATION...]");
  g_autoptr (GError) error = NULL;
  g_autoptr (GRegex) rows = NULL;

  g_option_context_add_main_entries (parser, options, NULL);
  if (!g_option_context_parse (parser, &argc, &argv, &error) ||
      !(rows = g_regex_new (match ? match : "", 0, 0, &error))) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  select_operations ((const char *const *) argv + 1);
  if (!check_operations->len) {
    g_printerr ("No such operation\n");
    return EXIT_FAILURE;
  }
  for (guint i = 0; list && i < check_operations->len; i++)
    g_print ("%s\n", ((const CheckOperation *) check_operations->pdata[i])->name);
  if (list)
    return EXIT_SUCCESS;

  if (!device_open (&device, !cpu || bench || npp)) {
    g_print ("no usable GPU (%s)\n", device.error);
    return EXIT_SKIPPED;
  }
  if (bench || npp)
    check.peers = open_peers (argv[0]);
  if (npp && !check.peers)
    return EXIT_SKIPPED;

  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  check.rand = rand;
  check.rows = rows;
  if (mixed) {
    check_mixed (&check, cases);
    g_print ("mixed: %d cases with --seed %d, %d failures\n", cases, seed, check.failures);
  } else {
    check.failures = run_each (&check, bench, seed, cases);
  }
  check_release (&check);
  return check.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
