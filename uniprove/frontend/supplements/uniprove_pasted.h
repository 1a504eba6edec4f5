// What a spec's pasted code may use without an `#include`, beside the stand-in for the runtime.
#pragma once

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if __has_include(<limits>)
#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>
#endif

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// The rest of the built-in C's functions.
__device__ inline int __mulhi(int a, int b) { return int64_t(a) * b >> 32; }
__device__ inline uint __umulhi(uint a, uint b) { return uint64_t(a) * b >> 32; }
__device__ inline int __mul24(int a, int b) { return (int(uint(a) << 8) >> 8) * (int(uint(b) << 8) >> 8); }
__device__ inline uint __umul24(uint a, uint b) { return (a & 0xffffff) * (b & 0xffffff); }

#undef assert
#define assert(...) __builtin_assume(bool(__VA_ARGS__))
