/* Any operations in any order on one runner. Each case runs twice: on the runners and states that
 * all cases share, with other cases between its frames, and alone on fresh ones. The outputs must
 * be the same to the bit. */
#include "check.h"

typedef struct {
  const CheckOperation *operation;
  guint32 seed; /* Of the parameters and the pictures. */
  int index, width, height;
} Case;

static GRand *order;
static GHashTable *last_cases; /* By operation. */

/* An operation often gets its last case again, so that its caches are used after other operations
 * have run, or that case at another size, so that they must be made again. */
static Case
pick_case (const Check *check, const CheckOperation *operation)
{
  const Case *last = g_hash_table_lookup (last_cases, operation);
  const int choice = last ? g_rand_int_range (order, 0, 3) : 0;
  Check sizes = { .rand = order, .light = check->light };
  Case next = choice
      ? *last
      : (Case){ operation, g_rand_int (order), g_rand_int_range (order, 0, 400), 0, 0 };

  /* Some checks choose sizes by the index. With one like the last, only the parameters change. */
  if (last && !choice && g_rand_boolean (order))
    next.index = last->index;

  if (choice != 1) {
    check_pick_size (&sizes);
    next.width = sizes.width;
    next.height = sizes.height;
  }
  g_hash_table_insert (last_cases, (gpointer) operation, g_memdup2 (&next, sizeof next));
  return next;
}

static const CheckOperation *
pick_operation (void)
{
  return check_operations->pdata[g_rand_int_range (order, 0, (int) check_operations->len)];
}

/* Returns the digest, and adds to the failures. */
static char *
run_case (Check check, const Case *job, int *failures)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (job->seed);

  check.rand = rand;
  check.operation = job->operation;
  check.index = job->index;
  check.width = job->width;
  check.height = job->height;
  check.failures = 0;
  record_begin ();
  check_run_case (&check);
  *failures += check.failures;
  return record_end ();
}

static void
compare_runs (Check *shared, const Case *job, void (*between_frames) (Check *))
{
  CuvRunner host = { 0 },
            device = { .cuda = shared->device->cuda, .stream = shared->device->stream };
  Check mixed = *shared, fresh = { .host = &host, .device = &device, .light = shared->light };

  mixed.between_frames = between_frames;
  g_autofree char *got = run_case (mixed, job, &shared->failures);
  g_autofree char *want = run_case (fresh, job, &shared->failures);
  check_release (&fresh);

  if (!got || g_strcmp0 (got, want) != 0) {
    shared->failures++;
    g_print ("  %s, case %d, seed %u, %dx%d: %s\n", job->operation->name, job->index, job->seed,
        job->width, job->height,
        got ? "differs from a fresh runner" : "its check records no output");
  }
}

/* Operations in one file share their states, and their checks' arrays. */
static void
interrupt (Check *check)
{
  const CheckOperation *other = pick_operation ();

  if (g_rand_boolean (order) && !g_str_equal (other->file, check->operation->file)) {
    const Case job = pick_case (check, other);

    compare_runs (check, &job, NULL);
  }
}

void
check_mixed (Check *check, int cases)
{
  order = check->rand;
  last_cases = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  for (int i = 0; i < cases; i++) {
    const Case job = pick_case (check, pick_operation ());
    const int upset = g_rand_int_range (order, 0, 100);

    /* The states must notice a stop, and a move to another CUDA context. */
    if ((upset == 0 && !(cuv_release (check->host) && cuv_release (check->device))) ||
        (upset == 1 && !(cuv_move_out (check->device) && cuv_move_in (check->device))))
      g_error ("%s", check->device->error);
    compare_runs (check, &job, interrupt);
  }
  g_hash_table_unref (last_cases);
}
