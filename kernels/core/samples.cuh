// Runs of samples which may reach over either end of a row.
#pragma once

#include "core/bytes.cuh"

// N bytes of code values, as cuv_load gives them. Positions must be known at compile time.
template <typename Sample, int N = 16>
struct Samples {
  static constexpr int SIZE = sizeof (Sample), COUNT = N / SIZE, PER_WORD = 4 / SIZE;
  Bytes<N> bytes;

  __device__ __forceinline__ int operator[] (int i) const
  {
    return sample_at<Sample> (bytes.word[i / PER_WORD], i % PER_WORD);
  }

  // Sample i is value (i).
  template <typename Value>
  static __device__ __forceinline__ Samples of (Value value)
  {
    Samples run;
#pragma unroll
    for (int i = 0; i < COUNT; i += PER_WORD) {
      if constexpr (SIZE == 1)
        run.bytes.word[i / 4] =
            pack_low_bytes (value (i), value (i + 1), value (i + 2), value (i + 3));
      else
        run.bytes.word[i / 2] = __byte_perm (value (i), value (i + 1), 0x5410);
    }
    return run;
  }

  // The samples from x on, as they are stored. Outside the plane its edge is repeated. Interleaved
  // channels count as samples of one row.
  static __device__ __forceinline__ Bytes<N> fetch (const CuvPlane &plane, int x, int y)
  {
    const Sample *row = (const Sample *) cuv_row (&plane, min (max (y, 0), plane.height - 1));
    const int width = plane.width * plane.channels;
    const bool whole = x >= 0 && x + COUNT <= width;

    if (whole && is_aligned (row + x, N))
      return *(const Bytes<N> *) (row + x);
    if (whole && is_aligned (row + x, 4)) {
      Bytes<N> stored;
#pragma unroll
      for (int i = 0; i < N / 4; i++)
        stored.word[i] = ((const uint32_t *) (row + x))[i];
      return stored;
    }
    return of ([&] (int i) { return row[min (max (x + i, 0), width - 1)]; }).bytes;
  }

  // This is apart from fetch, so that a thread can start all its loads before it waits for one.
  static __device__ __forceinline__ Samples decode (const CuvPlane &plane, Bytes<N> stored)
  {
    if constexpr (SIZE == 2) {
      const uint32_t largest = 0x10001u * (cuv_full_scale (&plane) << plane.shift);
#pragma unroll
      for (uint32_t &word : stored.word)
        word = (__vminu2 (word, largest) & largest) >> plane.shift;
    }
    return { stored };
  }

  // Writes the samples that lie inside the plane.
  __device__ __forceinline__ void store (const CuvPlane &plane, int x, int y) const
  {
    if (y < 0 || y >= plane.height)
      return;

    Sample *row = (Sample *) cuv_row (&plane, y);
    const int width = plane.width * plane.channels;
    Samples stored = *this;
    if constexpr (SIZE == 2) {
#pragma unroll
      for (uint32_t &word : stored.bytes.word)
        word <<= plane.shift;
    }

    const bool whole = x >= 0 && x + COUNT <= width;
    if (whole && is_aligned (row + x, N)) {
      *(Bytes<N> *) (row + x) = stored.bytes;
    } else if (whole && is_aligned (row + x, 4)) {
#pragma unroll
      for (int i = 0; i < N / 4; i++)
        ((uint32_t *) (row + x))[i] = stored.bytes.word[i];
    } else {
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        if ((unsigned) (x + i) < (unsigned) width)
          row[x + i] = stored[i];
    }
  }
};
