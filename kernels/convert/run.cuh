// A few neighbouring pixels of an aligned image in registers, with a layout known at compile time.
#pragma once

#include "core/bytes.cuh"

// N samples each of COUNT components, from component FIRST on. With a STEP of 1 each has a plane of
// its own. Otherwise they are interleaved, in the order of the image's planes.
template <typename Sample, int FIRST, int COUNT, int STEP, int N>
struct Run {
  static constexpr int components = COUNT, step = STEP, size = sizeof (Sample);
  static constexpr int planes = STEP == 1 ? COUNT : 1, bytes = N * STEP * size;
  static constexpr int unit = bytes % 16 ? bytes & -bytes : 16, units = bytes / unit;
  // In YUY2 and UYVY, luma and chroma take turns.
  static constexpr bool alternates = STEP == 2 * COUNT;

  // Where a component's first sample lies in the run, in bytes.
  static __host__ __device__ int offset (const CuvImage &image, int j)
  {
    if (alternates)
      return 2 * j + (image.plane[FIRST].data > image.plane[1 - FIRST].data);
    return STEP == 1 ? 0 : j * size;
  }

  static bool fits (const CuvImage &image)
  {
    bool fits = FIRST + COUNT <= image.n_planes;
    for (int j = 0; fits && j < COUNT; j++) {
      const CuvPlane &plane = image.plane[FIRST + j];
      const uint8_t *start = plane.data - offset (image, j);

      fits = plane.bytes == size && plane.channels == STEP && (uintptr_t) start % unit == 0 &&
          plane.pitch % unit == 0 &&
          (STEP == 1 || start == image.plane[FIRST].data - offset (image, 0));
    }
    return fits;
  }

  // Unit k of run number `index` in row y of plane p.
  static __device__ Bytes<unit> &place (const CuvImage &image, int p, int index, int y, int k)
  {
    uint8_t *row = cuv_row (&image.plane[FIRST + p], y) - offset (image, 0);
    return ((Bytes<unit> *) row)[index * units + k];
  }

  const CuvImage &image;
  Bytes<unit> held[planes][units];
  int before[COUNT], after[COUNT];

  // Edges are replicated. The compiler drops the loads of whatever stays unused.
  __device__ __forceinline__ Run (const CuvImage &image, int index, int y) : image (image)
  {
    const CuvPlane &first = image.plane[FIRST];

    y = cuv_clamp (y, 0, first.height - 1);
#pragma unroll
    for (int i = 0; i < planes * units; i++)
      held[i / units][i % units] = place (image, i / units, index, y, i % units);
#pragma unroll
    for (int j = 0; j < COUNT; j++) {
      const Sample *row = STEP == 1 ? (const Sample *) cuv_row (&image.plane[FIRST + j], y)
                                    : (const Sample *) cuv_row (&first, y) + (j << alternates);
      before[j] = row[max (index * N - 1, 0) * STEP];
      after[j] = row[min (index * N + N, first.width - 1) * STEP];
    }
  }

  // Sample i of component j, as cuv_load gives it, for i from -1 to N. Both must be known at
  // compile time.
  __device__ __forceinline__ int operator() (int j, int i) const
  {
    int bits;
    if (i < 0 || i == N) {
      bits = i < 0 ? before[j] : after[j];
    } else {
      const int at = (i * STEP + (STEP == 1 ? 0 : j << alternates)) * size;
      const uint32_t word = held[STEP == 1 ? j : 0][at / unit].word[at % unit / 4];
      bits = __byte_perm (
          word, 0, size == 1 ? 0x4440 + at % 4 + offset (image, 0) : 0x4410 + at % 4 * 0x11);
    }
    return size == 1 ? bits : min (bits >> image.plane[0].shift, cuv_full_scale (image.plane));
  }
};
