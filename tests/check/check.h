/* The kernel check: CUDA against C on seeded random cases, or with --bench their timing. Each
 * operation has one file, with a check_ function that makes one case and a bench_ function. */
#pragma once

#include <gmodule.h>

#include "picture.h"

typedef struct {
  GRand *rand;
  int index; /* Of the case, for walking through combinations. */
  int width, height;
  CuvRunner c, cuda;
  gboolean light; /* Cases must be small: racecheck takes microseconds for each access. */
  int failures;
  GModule *peers; /* NPP, with --npp or --bench. */
  GRegex *rows; /* The names of those to time. */
} Check;

typedef bool (*Operation) (
    CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst);

/* A number from low to high, both included. */
int check_pick (Check *check, int low, int high);
#define CHECK_ONE_OF(check, array) (array)[check_pick (check, 0, G_N_ELEMENTS (array) - 1)]
/* One of the formats that all elements take. */
const Format *check_format (Check *check);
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
  const char *peer; /* A function of npp/, or NULL. */
  int peer_size;
} BenchRow;

void bench_begin (Check *check);
bool bench_wants (const Check *check, const char *name);
/* Times and prints a row, if it is wanted. */
void bench_row (Check *check, const BenchRow *row);
/* For a filter, one row for each layout of samples that has kernels of its own. */
void bench_layouts (Check *check, Operation operation, const void *params, const char *peer,
    int peer_size, const char *name, ...) G_GNUC_PRINTF (6, 7);

/* clang-format off */
#define FOR_EACH_OPERATION(X) \
  X (copy) \
  X (convert) \
  X (luma) \
  X (median) \
  X (convolve) \
  X (fourier) \
  X (histeq) \
  X (integral) \
  X (local) \
  X (gray) \
  X (errors) \
  X (combine) \
  X (ssim) \
  X (health) \
  X (draw) \
  X (corners) \
  X (match) \
  X (stats) \
  X (fft) \
  X (unwrap) \
  X (ftp)
/* clang-format on */
#define DECLARE_OPERATION(name)     \
  void check_##name (Check *check); \
  void bench_##name (Check *check);
FOR_EACH_OPERATION (DECLARE_OPERATION)
