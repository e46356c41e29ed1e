// Tiles find their trees in shared memory, and are then joined along their edges. Only areas are
// summed for all blobs. The other statistics are for the listed ones, so there is no label image,
// and no memory for each blob.
#include "blobs/blobs.h"

#include <algorithm>

#include "blobs/label.cuh"
#include "blobs/measure.cuh"
#include "blobs/otsu.h"
#include "blobs/select.cuh"
#include "core/sweep.cuh"

constexpr int MOST_SELECTING_BLOCKS = 128;

static int
bits_for (unsigned highest)
{
  return 32 - __builtin_clz (highest);
}

static bool
place_job (CuvRunner *runner, int selecting_blocks, Job *job)
{
  const size_t words = job->forest.words;
  const size_t shortlist = std::min ((size_t) selecting_blocks * job->room, words * SPANS);

  job->words = (Word *) cuv_scratch (runner,
      words * (sizeof (Word) + SPANS * sizeof (Node)) +
          (shortlist + job->room) * sizeof (uint64_t) + job->room * sizeof (CuvBlob) +
          sizeof (int));
  if (!job->words)
    return false;
  job->forest.nodes = (Node *) (job->words + words);
  job->shortlist = (uint64_t *) (job->forest.nodes + words * SPANS);
  job->listed = job->shortlist + shortlist;
  job->slots = (CuvBlob *) (job->listed + job->room);
  job->otsu = (int *) (job->slots + job->room);
  return true;
}

bool
cuv_blobs_cuda (CuvRunner *runner, CuvBlobsState *state, const CuvBlobs *params,
    const CuvPlane *src, CuvBlobList *found)
{
  const int across = cuv_blob_words (src->width), words = across * src->height,
            pixels = src->width * src->height;
  const int selecting_blocks = std::min (cuv_div_up (words, SELECT_THREADS), MOST_SELECTING_BLOCKS);
  Job job = {};

  job.params = *params;
  job.src = *src;
  job.across = across;
  job.node_bits = bits_for (words * SPANS - 1);
  job.key_bits = job.node_bits + bits_for (pixels);
  job.room = std::min (params->max_blobs, cuv_div_up (pixels, 2));
  job.forest.words = words;
  if (!place_job (runner, selecting_blocks, &job) ||
      (params->threshold == CUV_BLOBS_OTSU && !cuv_otsu_cuda (runner, src, job.otsu)))
    return false;

  // Only now, because Otsu's histogram may move the counters.
  job.tally = (Tally *) cuv_counters (runner, sizeof (Tally));
  uint32_t *mask = cuv_blob_bits (runner, state, src);
  auto *list = (CuvBlob *) cuv_reserve_with (
      runner, &cuv_pinned_allocator, &state->list, job.room * sizeof (CuvBlob));
  unsigned long long *report = job.tally && mask && list ? cuv_expect_cuda (runner, 1) : nullptr;
  if (!report)
    return false;

  const dim3 tiles (cuv_div_up (across, TILE_WORDS), cuv_div_up (src->height, TILE_ROWS));
  const auto label = src->bytes == 1 ? label_tiles_kernel<1> : label_tiles_kernel<2>;
  const auto measure = src->bytes == 1 ? measure_blobs_kernel<1> : measure_blobs_kernel<2>;
  const int summing_blocks = cuv_div_up (words, TILE_THREADS),
            delivering_blocks = std::min (cuv_div_up (job.room, TILE_THREADS / 32), 128);
  if (!launch_chained (runner, label, tiles, TILE_THREADS, 0, job) ||
      !launch_chained (runner, join_tiles_kernel, tiles, TILE_THREADS, 0, job) ||
      !launch_chained (runner, sum_areas_kernel, summing_blocks, TILE_THREADS, 0, job) ||
      !launch_chained (runner, select_blobs_kernel, selecting_blocks, SELECT_THREADS, 0, job) ||
      !launch_chained (runner, measure, tiles, TILE_THREADS, 0, job, mask) ||
      !launch_chained (
          runner, deliver_blobs_kernel, delivering_blocks, TILE_THREADS, 0, job, list, report) ||
      !cuv_await_cuda (runner, 1))
    return false;

  const int total = (int) (uint32_t) *report;
  *found = { (int) (*report >> 32), total, std::min (total, job.room), list };
  if (found->count > MOST_RANKED)
    cuv_sort_blobs (list, found->count);
  return true;
}

static __global__ void
blob_mask_kernel (const uint32_t *bits, const CuvPlane dst)
{
  sweep (dst.width, dst.height, [&] (int x, int y, int) {
    cuv_store (
        &dst, cuv_row (&dst, y), x, cuv_blob_bit (bits, dst.width, x, y) * cuv_full_scale (&dst));
  });
}

bool
cuv_blobs_mask_cuda (CuvRunner *runner, CuvBlobsState *state, const CuvPlane *dst)
{
  const uint32_t *bits = cuv_blob_bits (runner, state, dst);

  if (!bits)
    return false;
  launch_sweep (runner, blob_mask_kernel, dst->width, dst->height, bits, *dst);
  return CUV_LAUNCHED (runner);
}
