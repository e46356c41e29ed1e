/* Memory whose content is kept between calls, for as long as what it was made from is the same. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* A part of a key. Its bytes are compared, so it must have no padding. */
typedef struct {
  const void *data;
  size_t size;
} CuvKey;

/* Part of an operation's state. Start from zeros. */
typedef struct {
  bool valid; /* The owner sets this when it has made the content, and may clear it at any time. */
  CuvBuffer content, key;
} CuvCache;

/* Returns `size` bytes of the runner's memory, or NULL. Unless the content is valid and was made at
 * this size from a key with these parts, it is zeros and `valid` is false. */
void *cuv_cache_open (
    CuvRunner *runner, CuvCache *cache, size_t size, const CuvKey *key, int parts);

#define CUV_CACHE_OPEN(runner, cache, size, key) \
  cuv_cache_open (runner, cache, size, key, sizeof (key) / sizeof *(key))

CUV_END_DECLS
