/* NPP's counterparts of our operations, which the check program looks up by name. */
#pragma once

#include <cuda_runtime_api.h>
#include <nppi.h>

#include "core/cache.h"

typedef bool Peer (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst);

/* Defines an Operation. In the benchmark, params points to the row's peer_size. */
#define PEER(name)                                    \
  __attribute__ ((visibility ("default"))) Peer name; \
  bool name (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)

#define DATA_AND_PITCH(plane) (plane).data, (int) (plane).pitch
#define NPP(runner, function, ...) peer_check (runner, function (__VA_ARGS__), #function)

#define ORIGIN ((NppiPoint){ 0, 0 })
#define PEER_BUFFER_SIZE ((size_t) 256 << 20)

extern NppStreamContext context;

bool peer_check (CuvRunner *runner, NppStatus status, const char *function);

/* Describes the stream in `context`, and returns memory that starts with `count` equal weights.
 * With a count of 0 it is NPP's buffer. Timed calls find all of that done. */
void *peer_prepare (CuvRunner *runner, int count);

/* Brings a result to pinned memory and waits, as our measurements do. */
bool peer_to_host (CuvRunner *runner, const void *result, size_t size);

static inline NppiSize
size_of (const CuvImage *image)
{
  return (NppiSize){ image->plane[0].width, image->plane[0].height };
}

static inline NppiRect
all_of (NppiSize size)
{
  return (NppiRect){ 0, 0, size.width, size.height };
}
