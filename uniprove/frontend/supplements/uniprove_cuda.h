// What nvcc has and clang's wrapper of the CUDA runtime lacks.
#pragma once

#include <assert.h>

#undef __CUDACC__
#define __CUDACC__ 1  // the wrapper leaves it empty

// `min` and `max` for the host. Those for the device are the vendor's.
#ifdef __nvcc__
#define UNIPROVE_MIN_MAX(R, A, B)                                 \
  inline __host__ R min(A a, B b) { return (R)b < (R)a ? b : a; } \
  inline __host__ R max(A a, B b) { return (R)a < (R)b ? b : a; }
#define UNIPROVE_PAIR(Narrow, Wide)        \
  UNIPROVE_MIN_MAX(Narrow, Narrow, Narrow) \
  UNIPROVE_MIN_MAX(Wide, Wide, Wide)       \
  UNIPROVE_MIN_MAX(Wide, Narrow, Wide)     \
  UNIPROVE_MIN_MAX(Wide, Wide, Narrow)
UNIPROVE_PAIR(int, unsigned)
UNIPROVE_PAIR(long, unsigned long)
UNIPROVE_PAIR(long long, unsigned long long)
UNIPROVE_PAIR(float, double)
#undef UNIPROVE_PAIR
#undef UNIPROVE_MIN_MAX
#endif
