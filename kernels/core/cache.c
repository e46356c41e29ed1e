#include "core/cache.h"

#include <string.h>

/* Appends bytes to the stored key. Returns whether it had them there already. */
static bool
put (uint8_t **stored, const void *data, size_t size)
{
  const bool same = size == 0 || memcmp (*stored, data, size) == 0;

  if (!same)
    memcpy (*stored, data, size);
  *stored += size;
  return same;
}

/* A key is stored as the content's size, the number of parts, and each part after its size. */
static bool
store_key (CuvRunner *runner, CuvCache *cache, size_t size, const CuvKey *key, int parts)
{
  size_t length = sizeof size + sizeof parts;

  for (int i = 0; i < parts; i++)
    length += sizeof key[i].size + key[i].size;

  /* A buffer that is new, or had to grow, holds zeros, and no content has a size of 0. */
  uint8_t *stored = cuv_reserve_host (runner, &cache->key, length);
  if (!stored)
    return false;
  cache->valid &= put (&stored, &size, sizeof size);
  cache->valid &= put (&stored, &parts, sizeof parts);
  for (int i = 0; i < parts; i++) {
    cache->valid &= put (&stored, &key[i].size, sizeof key[i].size);
    cache->valid &= put (&stored, key[i].data, key[i].size);
  }
  return true;
}

void *
cuv_cache_open (CuvRunner *runner, CuvCache *cache, size_t size, const CuvKey *key, int parts)
{
  const bool is_new = size > cuv_buffer_size (runner, &cache->content);
  void *content = store_key (runner, cache, size, key, parts)
      ? cuv_reserve (runner, &cache->content, size)
      : NULL;

  cache->valid &= content && !is_new;
  return content && (cache->valid || is_new || cuv_fill (runner, content, 0, size)) ? content
                                                                                    : NULL;
}
