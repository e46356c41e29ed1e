// For kernels whose chroma follows their luma. A thread takes a run of luma in each row that a row
// of chroma covers, and that chroma.
#pragma once

#include "core/samples.cuh"
#include "relight/chroma.h"

constexpr int SITES_ACROSS = 16, SITES_DOWN = 16, SITES_THREADS = SITES_ACROSS * SITES_DOWN;

struct YuvFrame {
  CuvImage src, dst;
  CuvSites sites;

  dim3 grid () const
  {
    const int bytes = (src.plane[0].width + sites.odd[0]) * src.plane[0].bytes;

    return dim3 (
        cuv_div_up (bytes, 16 * SITES_ACROSS), cuv_div_up (src.plane[1].height, SITES_DOWN));
  }
};

template <typename Sample>
struct SiteRun {
  using Run = Samples<Sample>;
  using Half = Samples<Sample, 8>;
  static constexpr int COUNT = Run::COUNT;

  const YuvFrame &frame;
  const int x, y; // In the chroma planes, with x counting pixels.
  const int left, top; // In the luma plane. These are -1 before an odd edge.
  // U and V interleaved, or half a run of each, or for 4:4:4 a run of each.
  Bytes<16> chroma[2] = {};

  __device__ __forceinline__ explicit SiteRun (const YuvFrame &frame)
      : frame (frame), x ((blockIdx.x * SITES_ACROSS + threadIdx.x % SITES_ACROSS) * COUNT),
        y (blockIdx.y * SITES_DOWN + threadIdx.x / SITES_ACROSS), left (x - frame.sites.odd[0]),
        top ((y << frame.sites.halved[1]) - frame.sites.odd[1])
  {
  }

  __device__ __forceinline__ bool inside () const
  {
    return left < frame.src.plane[0].width && y < frame.src.plane[1].height;
  }

  __device__ __forceinline__ bool two_rows () const
  {
    return frame.sites.halved[1];
  }

  __device__ __forceinline__ void fetch_luma (const CuvPlane &luma, Bytes<16> (&rows)[2]) const
  {
    rows[0] = Run::fetch (luma, left, top);
    rows[1] = Run::fetch (luma, left, top + two_rows ());
  }

  __device__ __forceinline__ void fetch_chroma ()
  {
    const CuvPlane *plane = frame.src.plane;

    if (frame.src.n_planes == 2) {
      chroma[0] = Run::fetch (plane[1], x, y);
    } else if (frame.sites.halved[0]) {
      const Bytes<8> u = Half::fetch (plane[1], x / 2, y), v = Half::fetch (plane[2], x / 2, y);
      chroma[0] = { { u.word[0], u.word[1], v.word[0], v.word[1] } };
    } else {
      chroma[0] = Run::fetch (plane[1], x, y);
      chroma[1] = Run::fetch (plane[2], x, y);
    }
  }

  // Of samples 2 * i and 2 * i + 1 in both rows.
  static __device__ __forceinline__ int sum_of_four (const Run (&rows)[2], int i)
  {
    if constexpr (sizeof (Sample) == 1) {
      const unsigned ones = 0x0101u << i % 2 * 16;
      return __dp4a (rows[0].bytes.word[i / 2], ones, __dp4a (rows[1].bytes.word[i / 2], ones, 0u));
    } else {
      return __dp2a_lo (
          rows[0].bytes.word[i], 0x0101u, __dp2a_lo (rows[1].bytes.word[i], 0x0101u, 0u));
    }
  }

  // Writes the chroma for this change of the luma.
  __device__ __forceinline__ void follow (const Run (&before)[2], const Run (&after)[2]) const
  {
    const CuvPlane *dst = frame.dst.plane;
    Run in = Run::decode (frame.src.plane[1], chroma[0]);
    int u[COUNT], v[COUNT];

    if (!frame.sites.halved[0]) {
      const Run in_v = Run::decode (frame.src.plane[2], chroma[1]);
#pragma unroll
      for (int i = 0; i < COUNT; i++) {
        u[i] = in[i];
        v[i] = in_v[i];
        cuv_follow_luma (&frame.sites, 4 * before[0][i], 4 * after[0][i], &u[i], &v[i]);
      }
      Run::of ([&] (int i) { return u[i]; }).store (dst[1], x, y);
      Run::of ([&] (int i) { return v[i]; }).store (dst[2], x, y);
      return;
    }

    if (frame.src.n_planes == 3)
      in = Run::of ([&] (int i) { return in[i % 2 * (COUNT / 2) + i / 2]; });
#pragma unroll
    for (int i = 0; i < COUNT / 2; i++) {
      u[i] = in[2 * i];
      v[i] = in[2 * i + 1];
      cuv_follow_luma (&frame.sites, sum_of_four (before, i), sum_of_four (after, i), &u[i], &v[i]);
    }
    if (frame.src.n_planes == 2) {
      Run::of ([&] (int i) { return i % 2 ? v[i / 2] : u[i / 2]; }).store (dst[1], x, y);
    } else {
      Half::of ([&] (int i) { return u[i]; }).store (dst[1], x / 2, y);
      Half::of ([&] (int i) { return v[i]; }).store (dst[2], x / 2, y);
    }
  }
};
