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

#undef assert
#define assert(...) __builtin_assume(bool(__VA_ARGS__))
