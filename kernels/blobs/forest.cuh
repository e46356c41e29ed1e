// Blobs as trees of spans. A thread has a word of 32 pixels, and a span is a row of set bits in it.
// Span i of word w is node 16 w + i, so nodes are in raster order, and a tree's root is its lowest.
#pragma once

#include "blobs/blobs.h"
#include "core/runs.cuh"

constexpr int SPANS = 16;
constexpr int TILE_WORDS = 8, TILE_ROWS = 32, TILE_THREADS = TILE_WORDS * TILE_ROWS;

struct Node {
  int parent;
  int area; // Of a root. In a listed blob's root, the complement of its slot replaces it.
};

// The first spans of all words are stored first, then the second ones. Most words have few.
struct Forest {
  Node *nodes;
  int words;

  __device__ Node &operator[] (int node) const
  {
    return nodes[node % (unsigned) SPANS * words + node / (unsigned) SPANS];
  }

  // Other threads may be changing the trees. Each step halves the path.
  __device__ int root (int node) const
  {
    for (int parent = parent_of (node); parent != node;) {
      const int next = parent_of (parent);

      if (next != parent)
        atomicMin (&(*this)[node].parent, next);
      node = parent;
      parent = next;
    }
    return node;
  }

  __device__ void unite (int a, int b) const
  {
    for (a = root (a), b = root (b); a != b;) {
      const int high = max (a, b), low = min (a, b),
                was = atomicCAS (&(*this)[high].parent, high, low);

      if (was == high)
        break;
      a = root (was);
      b = low;
    }
  }

  __device__ int parent_of (int node) const
  {
    return *(const volatile int *) &(*this)[node].parent;
  }
};

static __device__ __forceinline__ uint32_t
span_starts (uint32_t bits)
{
  return bits & ~(bits << 1);
}

static __device__ __forceinline__ uint32_t
first_span (uint32_t bits)
{
  return bits & ~(bits + (bits & -bits));
}

// Calls visit (i, the span's bits).
template <typename Visit>
static __device__ __forceinline__ void
for_each_span (uint32_t bits, Visit visit)
{
  for (int i = 0; bits; i++) {
    const uint32_t span = first_span (bits);

    visit (i, span);
    bits ^= span;
  }
}

// Unites a word's spans with those that they touch to the left and above. bits_at (dx, dy) gives a
// neighbour, or 0 to leave it out. A row has `across` words.
template <typename BitsAt>
static __device__ __forceinline__ void
join_neighbours (Forest forest, int word, int across, uint32_t own, bool diagonal, BitsAt bits_at)
{
  const auto last_of = [] (int word, uint32_t bits) {
    return word * SPANS + __popc (span_starts (bits)) - 1;
  };
  const uint32_t left = own & 1 ? bits_at (-1, 0) : 0, above = bits_at (0, -1);
  const uint32_t above_left = diagonal && own & ~above & 1 ? bits_at (-1, -1) : 0;
  const uint32_t above_right = diagonal && (own & ~above) >> 31 ? bits_at (1, -1) : 0;

  if (left >> 31)
    forest.unite (word * SPANS, last_of (word - 1, left));
  if (above_left >> 31)
    forest.unite (word * SPANS, last_of (word - across - 1, above_left));
  if (above_right & 1)
    forest.unite (last_of (word, own), (word - across + 1) * SPANS);
  for_each_span (above ? own : 0, [&] (int i, uint32_t span) {
    const uint32_t reach = diagonal ? span | span << 1 | span >> 1 : span;

    // Cut off after a bit, the word above ends in the span that has that bit.
    for (uint32_t met = span_starts (reach & above); met; met &= met - 1)
      forest.unite (word * SPANS + i, last_of (word - across, above & (met ^ (met - 1))));
  });
}

// The samples of a word.
template <int BYTES>
struct WordSamples {
  Bytes<16> runs[2 * BYTES];

  __device__ WordSamples (const CuvPlane &src, int word_x, int y)
  {
#pragma unroll
    for (int i = 0; i < 2 * BYTES; i++) {
      const int x = 32 * BYTES * word_x + 16 * i;

      runs[i] = load_bytes<16> (cuv_row (&src, y) + x, cuv_row_bytes (&src) - x);
    }
  }

  // i must be known at compile time.
  __device__ int at (const CuvPlane &src, int i) const
  {
    return load_sample<BYTES> (src, runs[i * BYTES / 16], i % (16 / BYTES));
  }
};
