/* The kernel check: CUDA against C on seeded random cases, or with --bench their timing. Each
 * operation has a check_ function that makes one case, and a bench_ function. */
#pragma once

#include <gmodule.h>

#include "picture.h"
#include "record.h"

typedef struct Check Check;

typedef struct {
  const char *name, *file;
  void (*check) (Check *), (*bench) (Check *);
} CheckOperation;

struct Check {
  const CheckOperation *operation;
  GRand *rand;
  int index; /* Of the case, for walking through combinations. */
  int width, height;
  CuvRunner *host, *device; /* The first runs the C versions, and the second is under test. */
  gboolean light; /* Cases must be small: racecheck takes microseconds for each access. */
  int failures;
  GModule *peers; /* NPP, with --npp or --bench. */
  GRegex *rows; /* The names of those to time. */
  gboolean queued; /* Timed calls are all queued before the first one runs. */
  void (*between_frames) (Check *);
};

/* Adds the functions check_NAME and bench_NAME to the program. */
#define CHECK_OPERATION(name)                                                                \
  __attribute__ ((constructor)) static void add_##name (void)                                \
  {                                                                                          \
    static const CheckOperation operation = { #name, __FILE__, check_##name, bench_##name }; \
    check_add_operation (&operation);                                                        \
  }
void check_add_operation (const CheckOperation *operation);
extern GPtrArray *check_operations;

/* The runner's one state of a type, which starts as zeros and serves all cases. */
#define STATE(runner, Type) ((Type *) check_state (runner, #Type, sizeof (Type)))
void *check_state (CuvRunner *runner, const char *name, size_t size);

/* Call this before each frame of a case. It spoils the scratch memory, as other operations may. */
void check_next_frame (Check *check);

/* For the program itself. */
void check_pick_size (Check *check);
void check_run_case (Check *check);
void check_mixed (Check *check, int cases);
/* Releases both runners, and frees their states. */
void check_release (Check *check);

typedef bool (*Operation) (
    CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst);

/* A number from low to high, both included. */
int check_pick (Check *check, int low, int high);
#define CHECK_ONE_OF(check, array) (array)[check_pick (check, 0, G_N_ELEMENTS (array) - 1)]
/* One of the formats that all elements take. */
const Format *check_format (Check *check);
/* BT.709 as video has it, and any matrix, range and chroma sites. */
CuvColor check_usual_color (const Format *format);
CuvColor check_pick_color (Check *check, const Format *format);
/* A function of npp/, or NULL if NPP is not part of this run. */
Operation check_peer (Check *check, const char *name);

void check_fail (
    Check *check, const Format *format, Fill fill, const char *description, const char *problem);

typedef struct {
  const char *name;
  Operation operation;
  const void *params;
  const Format *in, *out; /* out is NULL for a measurement. */
  Fill fill;
  const char
      *peer; /* Functions of npp/ with spaces between them, of which the fastest counts. Or NULL. */
  int peer_size;
} BenchRow;

/* For a row whose output has another size than its input, or that reads only a part of the frame.
 */
typedef struct {
  int out_width, out_height;
  size_t bytes_read; /* Or 0 for the whole frame. */
} BenchSizes;

bool bench_wants (const Check *check, const char *name);
/* Times and prints a row, if it is wanted. */
void bench_row (Check *check, const BenchRow *row);
void bench_sized_row (Check *check, const BenchRow *row, BenchSizes sizes);
/* For a filter, one row for each layout of samples that has kernels of its own. */
void bench_layouts (Check *check, Operation operation, const void *params, const char *peer,
    int peer_size, const char *name, ...) G_GNUC_PRINTF (6, 7);
