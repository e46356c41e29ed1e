#include "core/history.h"

void *
cuv_history_open (CuvRunner *runner, CuvHistory *history, size_t size, const CuvKey *key, int parts)
{
  CuvCache *cache = &history->cache;

  cache->valid &= history->restarts == runner->restarts;
  history->restarts = runner->restarts;

  void *content = cuv_cache_open (runner, cache, size, key, parts);
  history->follows = cache->valid;
  cache->valid = content != NULL;
  if (content) {
    cuv_keep (&cache->content);
    cuv_keep (&cache->key);
  }
  return content;
}
