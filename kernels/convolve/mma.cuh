// Products of bytes on the tensor cores. Lane 4g + t holds, of the left matrix, columns 4t to
// 4t + 3 of rows g and g + 8; of the right one, those rows of column g; and of the sums, columns 2t
// and 2t + 1 of rows g and g + 8.
#pragma once

#include "core/bytes.cuh"

// Which matrices have signed bytes.
enum class Signs {
  LEFT,
  RIGHT,
  BOTH
};

// 16x16 times 16x8.
template <Signs SIGNS>
static __device__ __forceinline__ void
multiply_chunk (int (&sums)[4], uint32_t upper, uint32_t lower, uint32_t right)
{
#if __CUDA_ARCH__ >= 800
#define MULTIPLY(types)                                            \
  asm("mma.sync.aligned.m16n8k16.row.col.s32." types ".s32 "       \
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"        \
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) \
      : "r"(upper), "r"(lower), "r"(right))
#else
#define MULTIPLY(types)                                                                      \
  asm("mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0, %1}, {%4}, {%6}, {%0, %1};\n" \
      "mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%2, %3}, {%5}, {%6}, {%2, %3};"   \
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                           \
      : "r"(upper), "r"(lower), "r"(right))
#endif
  if constexpr (SIGNS == Signs::LEFT)
    MULTIPLY ("s8.u8");
  else if constexpr (SIGNS == Signs::RIGHT)
    MULTIPLY ("u8.s8");
  else
    MULTIPLY ("s8.s8");
#undef MULTIPLY
}

// Two of those.
template <Signs SIGNS>
static __device__ __forceinline__ void
multiply_pair (int (&sums)[4], const uint4 &left, uint32_t first, uint32_t second)
{
#if __CUDA_ARCH__ >= 800
#define MULTIPLY(types)                                                 \
  asm("mma.sync.aligned.m16n8k32.row.col.s32." types ".s32 "            \
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])      \
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(first), "r"(second))
  if constexpr (SIGNS == Signs::LEFT)
    MULTIPLY ("s8.u8");
  else if constexpr (SIGNS == Signs::RIGHT)
    MULTIPLY ("u8.s8");
  else
    MULTIPLY ("s8.s8");
#undef MULTIPLY
#else
  multiply_chunk<SIGNS> (sums, left.x, left.y, first);
  multiply_chunk<SIGNS> (sums, left.z, left.w, second);
#endif
}

static __device__ __forceinline__ uint32_t
shared_address (const void *pointer)
{
  return __cvta_generic_to_shared (pointer);
}

// Lane 8i + g has the shared_address of 16 bytes, and lane 4g + t gets their word t as its word i.
static __device__ __forceinline__ uint4
load_matrices (uint32_t column)
{
  uint4 words;

  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "r"(column)
               : "memory");
  return words;
}
