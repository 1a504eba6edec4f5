// The arithmetic of `uniprove_device.h`. Each name has the overloads and result types of the vendor's, since a
// missing one would silently convert its arguments.
#pragma once

// Integers, and arguments of two types, are taken as `double`.
template <bool> struct __uniprove_double_if {};
template <> struct __uniprove_double_if<true> { typedef double type; };
#define UNIPROVE_DOUBLE_IF(condition) UNIPROVE_DEVICE typename __uniprove_double_if<condition>::type

#define UNIPROVE_ORDER(R, A, B)                                  \
  UNIPROVE_DEVICE R min(A a, B b) { return (R)b < (R)a ? b : a; } \
  UNIPROVE_DEVICE R max(A a, B b) { return (R)a < (R)b ? b : a; }
#define UNIPROVE_FLOAT_ORDER(R, A, B, suffix)                              \
  UNIPROVE_DEVICE R min(A a, B b) { return __builtin_fmin##suffix(a, b); } \
  UNIPROVE_DEVICE R max(A a, B b) { return __builtin_fmax##suffix(a, b); }
UNIPROVE_FLOAT_ORDER(float, float, float, f)
UNIPROVE_FLOAT_ORDER(double, double, double, )

#ifdef __HIP__

template <class T> UNIPROVE_DEVICE T min(T a, T b) { return a < b ? a : b; }
template <class T> UNIPROVE_DEVICE T max(T a, T b) { return a > b ? a : b; }
UNIPROVE_ORDER(int, int, int)
#define UNIPROVE_MIXED(name)                                                    \
  template <class A, class B>                                                   \
  UNIPROVE_DOUBLE_IF(__is_arithmetic(A) && __is_arithmetic(B)) name(A a, B b) { \
    return __builtin_f##name(a, b);                                             \
  }
UNIPROVE_MIXED(min) UNIPROVE_MIXED(max)
inline __host__ int min(int a, int b) { return b < a ? b : a; }
inline __host__ int max(int a, int b) { return a < b ? b : a; }

typedef uint __uniprove_bit_count;
UNIPROVE_DEVICE float rsqrtf(float a) { return __builtin_amdgcn_rsqf(a); }
UNIPROVE_DEVICE float __expf(float a) { return __builtin_amdgcn_exp2f(1.44269504f * a); }

#else

// A signed and an unsigned integer are compared as unsigned.
#define UNIPROVE_SIGNS(T)                            \
  UNIPROVE_ORDER(T, T, T)                            \
  UNIPROVE_ORDER(unsigned T, unsigned T, unsigned T) \
  UNIPROVE_ORDER(unsigned T, T, unsigned T)          \
  UNIPROVE_ORDER(unsigned T, unsigned T, T)
UNIPROVE_SIGNS(int)
UNIPROVE_SIGNS(long)
UNIPROVE_SIGNS(long long)
UNIPROVE_FLOAT_ORDER(double, float, double, )
UNIPROVE_FLOAT_ORDER(double, double, float, )
#include "../supplements/uniprove_cuda.h"

typedef int __uniprove_bit_count;
UNIPROVE_DEVICE float rsqrtf(float a) { return __nvvm_rsqrt_approx_f(a); }
UNIPROVE_DEVICE float __expf(float a) { return __nvvm_ex2_approx_f(1.44269504f * a); }

#endif

UNIPROVE_DEVICE __uniprove_bit_count __popc(uint a) { return __builtin_popcount(a); }
UNIPROVE_DEVICE __uniprove_bit_count __popcll(unsigned long long a) { return __builtin_popcountll(a); }
UNIPROVE_DEVICE __uniprove_bit_count __ffs(int a) { return __builtin_ffs(a); }
UNIPROVE_DEVICE __uniprove_bit_count __ffsll(long long a) { return __builtin_ffsll(a); }
UNIPROVE_DEVICE int __clz(int a) { return a ? __builtin_clz(a) : 32; }
UNIPROVE_DEVICE int __float_as_int(float a) { return __builtin_bit_cast(int, a); }
UNIPROVE_DEVICE float __int_as_float(int a) { return __builtin_bit_cast(float, a); }
UNIPROVE_DEVICE uint __float_as_uint(float a) { return __builtin_bit_cast(uint, a); }
UNIPROVE_DEVICE float __uint_as_float(uint a) { return __builtin_bit_cast(float, a); }

UNIPROVE_DEVICE int abs(int a) { return __builtin_abs(a); }
UNIPROVE_DEVICE long abs(long a) { return __builtin_labs(a); }
UNIPROVE_DEVICE long long abs(long long a) { return __builtin_llabs(a); }
UNIPROVE_DEVICE float abs(float a) { return __builtin_fabsf(a); }
UNIPROVE_DEVICE double abs(double a) { return __builtin_fabs(a); }
namespace std { using ::abs; }

#define UNIPROVE_UNARY(name)                                                                         \
  UNIPROVE_DEVICE double name(double a) { return __builtin_##name(a); }                              \
  UNIPROVE_DEVICE float name(float a) { return __builtin_##name##f(a); }                             \
  UNIPROVE_DEVICE float name##f(float a) { return __builtin_##name##f(a); }                          \
  template <class T> UNIPROVE_DOUBLE_IF(__is_integral(T)) name(T a) { return __builtin_##name(a); } \
  namespace std { using ::name; }
#define UNIPROVE_BINARY(name)                                                                   \
  UNIPROVE_DEVICE double name(double a, double b) { return __builtin_##name(a, b); }            \
  UNIPROVE_DEVICE float name(float a, float b) { return __builtin_##name##f(a, b); }            \
  UNIPROVE_DEVICE float name##f(float a, float b) { return __builtin_##name##f(a, b); }         \
  template <class A, class B>                                                                   \
  UNIPROVE_DOUBLE_IF(__is_arithmetic(A) && __is_arithmetic(B)) name(A a, B b) {                 \
    return __builtin_##name(a, b);                                                              \
  }                                                                                             \
  namespace std { using ::name; }
UNIPROVE_DEVICE float pow(float a, int b) { return __builtin_powf(a, b); }
UNIPROVE_UNARY(fabs) UNIPROVE_UNARY(sqrt) UNIPROVE_UNARY(floor) UNIPROVE_UNARY(ceil) UNIPROVE_UNARY(round)
UNIPROVE_UNARY(exp) UNIPROVE_UNARY(exp2) UNIPROVE_UNARY(log) UNIPROVE_UNARY(log2)
UNIPROVE_UNARY(sin) UNIPROVE_UNARY(cos) UNIPROVE_UNARY(tanh)
UNIPROVE_BINARY(fmin) UNIPROVE_BINARY(fmax) UNIPROVE_BINARY(pow)
UNIPROVE_DEVICE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
