// Finishing a reduction inside the same launch.
#pragma once

// True in the last of `blocks` blocks to get here, which then sees the others' atomic updates.
// The ticket starts at zero and is zero again afterwards.
static __device__ bool
is_last_block (unsigned *ticket, unsigned blocks)
{
  bool last = false;

  __syncthreads ();
  if (threadIdx.x == 0) {
    // Cheaper than a __threadfence on each side, which would also order all blocks' fences.
    unsigned before;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(ticket), "r"(blocks - 1)
                 : "memory");
    last = before == blocks - 1;
  }
  return __syncthreads_or (last);
}
