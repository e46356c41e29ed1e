// A list that the host makes for each frame, such as its regions. A short one travels in the
// kernel's arguments, which must be __grid_constant__, and costs no copy. Neither kind waits.
#pragma once

#include <algorithm>

#include "core/runner.h"

template <typename Item, int SHORT>
struct List {
  int count;
  const Item *far;
  Item near[SHORT];

  // The items are in pageable host memory, which is free again on return. A long list goes into
  // the buffer.
  bool fill (CuvRunner *runner, CuvBuffer *buffer, const Item *items, int n_items)
  {
    count = n_items;
    far = nullptr;
    if (count <= SHORT) {
      std::copy_n (items, count, near);
      return true;
    }

    const size_t size = sizeof (Item) * count;
    void *copy = cuv_reserve (runner, buffer, cuv_with_room (size));
    far = (const Item *) copy;
    cuv_note_transfer (runner, true, size, "for a list of regions");
    return copy &&
        CUV_CHECK (
            runner, cudaMemcpyAsync, copy, items, size, cudaMemcpyHostToDevice, runner->stream);
  }

  // Two loads, because CUDA 12.0 miscompiles a choice between the two pointers.
  __device__ __forceinline__ Item operator[] (int i) const
  {
    if (far)
      return far[i];
    return near[i];
  }
};
