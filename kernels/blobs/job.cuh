// What the kernels of blobs share.
#pragma once

#include "blobs/forest.cuh"
#include "core/chain.cuh"
#include "core/ticket.cuh"

struct Word {
  uint32_t bits;
  uint32_t roots; // A bit for each span: first the roots within the tile, then those of blobs.
};

struct Tally {
  int total, shortlisted;
  unsigned ticket;
};

struct Job {
  CuvBlobs params;
  CuvPlane src;
  int across; // Words in a row.
  int node_bits, key_bits;
  int room; // For listed blobs.
  Forest forest;
  Word *words;
  int *otsu;
  uint64_t *shortlist, *listed;
  CuvBlob *slots;
  Tally *tally;

  __device__ int threshold () const
  {
    return params.threshold == CUV_BLOBS_OTSU ? *otsu : params.threshold;
  }

  // The greatest is the first in the list.
  __device__ uint64_t key_of (int root, int area) const
  {
    return (uint64_t) area << node_bits | (~root & ((1 << node_bits) - 1));
  }
};

// This thread's word, in a grid of tiles.
struct Place {
  int x, y, word;
  bool inside;

  __device__ Place (const Job &job)
      : x (blockIdx.x * TILE_WORDS + threadIdx.x % TILE_WORDS),
        y (blockIdx.y * TILE_ROWS + threadIdx.x / TILE_WORDS), word (y * job.across + x),
        inside (x < job.across && y < job.src.height)
  {
  }

  static __device__ bool shares_tile (int dx, int dy)
  {
    return threadIdx.x % TILE_WORDS + dx < TILE_WORDS && threadIdx.x / TILE_WORDS + dy < TILE_ROWS;
  }
};
