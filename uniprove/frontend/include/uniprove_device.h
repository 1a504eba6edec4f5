// What a self-contained kernel file needs from HIP or CUDA, written with clang's own builtins.
// Host functions are only declared: the host side is never compiled to code.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "uniprove_platform.h"

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define UNIPROVE_DEVICE static __device__ __forceinline__
#define UNIPROVE_ANYWHERE static __host__ __device__ __forceinline__

// The C++ library's wrappers need these to be declared first.
extern "C" __device__ void *malloc(size_t);
extern "C" __device__ void free(void *);
extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void __assert_fail(const char *, const char *, unsigned, const char *);

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

#define UNIPROVE_VECTORS(name, T)                                                      \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                 \
  struct name##3 { T x, y, z; };                                                       \
  struct __align__(UNIPROVE_ALIGNMENT(4 * sizeof(T))) name##4 { T x, y, z, w; };       \
  UNIPROVE_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }                \
  UNIPROVE_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }        \
  UNIPROVE_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#ifdef __HIP__
#define UNIPROVE_ALIGNMENT(bytes) bytes
UNIPROVE_VECTORS(char, char)
#else
#define UNIPROVE_ALIGNMENT(bytes) (bytes < 16 ? bytes : 16)
UNIPROVE_VECTORS(char, signed char)
#endif
UNIPROVE_VECTORS(uchar, uchar)
UNIPROVE_VECTORS(short, short)
UNIPROVE_VECTORS(ushort, ushort)
UNIPROVE_VECTORS(int, int)
UNIPROVE_VECTORS(uint, uint)
UNIPROVE_VECTORS(float, float)
UNIPROVE_VECTORS(double, double)

struct dim3 {
  uint x, y, z;
  __host__ __device__ constexpr dim3(uint x = 1, uint y = 1, uint z = 1) : x(x), y(y), z(z) {}
};

// threadIdx and its kin. A property makes `threadIdx.x` a call, and so a plain `unsigned`.

#define UNIPROVE_INDEX(name, X, Y, Z)                                    \
  struct __uniprove_##name {                                             \
    __declspec(property(get = get_x)) uint x;                            \
    __declspec(property(get = get_y)) uint y;                            \
    __declspec(property(get = get_z)) uint z;                            \
    UNIPROVE_DEVICE uint get_x() { return X; }                           \
    UNIPROVE_DEVICE uint get_y() { return Y; }                           \
    UNIPROVE_DEVICE uint get_z() { return Z; }                           \
    __device__ __forceinline__ operator dim3() const { return {X, Y, Z}; } \
  };                                                                     \
  extern const __device__ __attribute__((weak)) __uniprove_##name name;
#define UNIPROVE_BUILTIN_INDEX(name, read) UNIPROVE_INDEX(name, uint(read##x()), uint(read##y()), uint(read##z()))

#ifdef __HIP__

#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE__;  // from the command line, so that it can size an array

extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(uint);
#define UNIPROVE_LIBRARY_INDEX(name, read) UNIPROVE_INDEX(name, uint(read(0)), uint(read(1)), uint(read(2)))
UNIPROVE_BUILTIN_INDEX(threadIdx, __builtin_amdgcn_workitem_id_)
UNIPROVE_BUILTIN_INDEX(blockIdx, __builtin_amdgcn_workgroup_id_)
#ifdef UNIPROVE_EDGE_BLOCKS  // the builtin gives the size of a whole block
extern "C" __device__ __attribute__((const)) size_t __ockl_get_local_size(uint);
UNIPROVE_LIBRARY_INDEX(blockDim, __ockl_get_local_size)
#else
UNIPROVE_BUILTIN_INDEX(blockDim, __builtin_amdgcn_workgroup_size_)
#endif
UNIPROVE_LIBRARY_INDEX(gridDim, __ockl_get_num_groups)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

UNIPROVE_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
extern "C" __device__ int __ockl_wgred_add_i32(int), __ockl_wgred_and_i32(int), __ockl_wgred_or_i32(int);
UNIPROVE_DEVICE int __syncthreads_count(int vote) { return __ockl_wgred_add_i32(!!vote); }
UNIPROVE_DEVICE int __syncthreads_and(int vote) { return __ockl_wgred_and_i32(!!vote); }
UNIPROVE_DEVICE int __syncthreads_or(int vote) { return __ockl_wgred_or_i32(!!vote); }
// The hardware has no use for the mask of a `_sync` function, so for `lint` it is left in a call.
#ifdef UNIPROVE_LINT
extern "C" __device__ __attribute__((convergent, nothrow)) void __uniprove_members(uint64_t);
#define UNIPROVE_MEMBERS(mask) (__uniprove_members(mask), mask)
#else
#define UNIPROVE_MEMBERS(mask) mask
#endif
UNIPROVE_DEVICE void __syncwarp() { __builtin_amdgcn_wave_barrier(); }
UNIPROVE_DEVICE void __syncwarp(uint64_t mask) { (void)UNIPROVE_MEMBERS(mask), __syncwarp(); }
UNIPROVE_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
UNIPROVE_DEVICE uint __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
UNIPROVE_DEVICE unsigned long long __ballot(int vote) { return __builtin_amdgcn_ballot_w64(vote); }
UNIPROVE_DEVICE unsigned long long __activemask() { return __ballot(1); }
UNIPROVE_DEVICE unsigned long long __ballot_sync(uint64_t mask, int vote) { return __ballot(vote) & UNIPROVE_MEMBERS(mask); }
UNIPROVE_DEVICE int __any_sync(uint64_t mask, int vote) { return __ballot_sync(mask, vote) != 0; }
UNIPROVE_DEVICE int __all_sync(uint64_t mask, int vote) { return __ballot_sync(mask, vote) == mask; }

#define UNIPROVE_PRESENT ~0ull  // the mask of a shuffle that states none

// A shuffle of one word: `chosen` is the lane to read, given `own`, `offset` and the segment's `width`.
#define UNIPROVE_SHUFFLE_WORD(name, mode, clamp, chosen)                       \
  UNIPROVE_DEVICE int __uniprove##name(uint64_t, int word, int offset, int width) { \
    int own = __lane_id(), first = own & ~(width - 1);                         \
    return __builtin_amdgcn_ds_bpermute((chosen) << 2, word);                  \
  }

#else

#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
static constexpr int warpSize = 32;

UNIPROVE_BUILTIN_INDEX(threadIdx, __nvvm_read_ptx_sreg_tid_)
UNIPROVE_BUILTIN_INDEX(blockIdx, __nvvm_read_ptx_sreg_ctaid_)
UNIPROVE_BUILTIN_INDEX(blockDim, __nvvm_read_ptx_sreg_ntid_)
UNIPROVE_BUILTIN_INDEX(gridDim, __nvvm_read_ptx_sreg_nctaid_)

UNIPROVE_DEVICE int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote); }
UNIPROVE_DEVICE int __syncthreads_and(int vote) { return __nvvm_bar0_and(vote); }
UNIPROVE_DEVICE int __syncthreads_or(int vote) { return __nvvm_bar0_or(vote); }
UNIPROVE_DEVICE void __syncwarp(uint mask = ~0u) { __nvvm_bar_warp_sync(mask); }
UNIPROVE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
UNIPROVE_DEVICE uint __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
UNIPROVE_DEVICE uint __activemask() {
#if __has_builtin(__nvvm_activemask)
  return __nvvm_activemask();
#else
  uint mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
#endif
}
UNIPROVE_DEVICE uint __ballot_sync(uint mask, int vote) { return __nvvm_vote_ballot_sync(mask, vote); }
UNIPROVE_DEVICE int __any_sync(uint mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
UNIPROVE_DEVICE int __all_sync(uint mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
UNIPROVE_DEVICE uint __ballot(int vote) { return __ballot_sync(__activemask(), vote); }

#define UNIPROVE_PRESENT __activemask()
#define UNIPROVE_MEMBERS(mask) mask

// A shuffle of one word: PTX packs the segment's width and the clamp into one operand.
#define UNIPROVE_SHUFFLE_WORD(name, mode, clamp, chosen)                                 \
  UNIPROVE_DEVICE int __uniprove##name(uint mask, int word, int offset, int width) {     \
    return __nvvm_shfl_sync_##mode##_i32(mask, word, offset, (32 - width) << 8 | clamp); \
  }

#endif

UNIPROVE_DEVICE int __any(int vote) { return __ballot(vote) != 0; }
UNIPROVE_DEVICE int __all(int vote) { return __ballot(!vote) == 0; }

#define UNIPROVE_SHUFFLE(name, mode, clamp, chosen)                                                   \
  UNIPROVE_SHUFFLE_WORD(name, mode, clamp, chosen)                                                    \
  template <class T> UNIPROVE_DEVICE T __uniprove_each##name(uint64_t mask, T value, int offset, int width) { \
    int words[(sizeof(T) + 3) / 4] = {};                                                              \
    __builtin_memcpy(words, &value, sizeof(T));                                                       \
    for (int &word : words) word = __uniprove##name(mask, word, offset, width);                       \
    __builtin_memcpy(&value, words, sizeof(T));                                                       \
    return value;                                                                                     \
  }                                                                                                   \
  template <class T> UNIPROVE_DEVICE T name(T value, int offset, int width = warpSize) {              \
    return __uniprove_each##name(UNIPROVE_PRESENT, value, offset, width);                             \
  }                                                                                                   \
  template <class T> UNIPROVE_DEVICE T name##_sync(uint64_t mask, T value, int offset, int width = warpSize) { \
    return __uniprove_each##name(UNIPROVE_MEMBERS(mask), value, offset, width);                       \
  }
UNIPROVE_SHUFFLE(__shfl, idx, 31, first + (offset & (width - 1)))
UNIPROVE_SHUFFLE(__shfl_up, up, 0, own - offset < first ? own : own - offset)
UNIPROVE_SHUFFLE(__shfl_down, down, 31, own + offset >= first + width ? own : own + offset)
UNIPROVE_SHUFFLE(__shfl_xor, bfly, 31, (own ^ offset) >= first + width ? own : own ^ offset)

#include "uniprove_maths.h"

template <class T> UNIPROVE_DEVICE T __ldg(const T *address) { return *address; }

// Atomics. `decltype` keeps the operand from taking part in deducing T.

#define UNIPROVE_ATOMIC(name, builtin)                                                 \
  template <class T> UNIPROVE_DEVICE T name(T *address, decltype(+*address) operand) { \
    return builtin(address, operand, __ATOMIC_RELAXED);                                \
  }
UNIPROVE_ATOMIC(atomicAdd, __atomic_fetch_add)
UNIPROVE_ATOMIC(atomicSub, __atomic_fetch_sub)
UNIPROVE_ATOMIC(atomicMin, __atomic_fetch_min)
UNIPROVE_ATOMIC(atomicMax, __atomic_fetch_max)
UNIPROVE_ATOMIC(atomicAnd, __atomic_fetch_and)
UNIPROVE_ATOMIC(atomicOr, __atomic_fetch_or)
UNIPROVE_ATOMIC(atomicXor, __atomic_fetch_xor)
UNIPROVE_ATOMIC(atomicExch, __atomic_exchange_n)
template <class T> UNIPROVE_DEVICE T atomicCAS(T *address, decltype(+*address) old, decltype(+*address) next) {
  __atomic_compare_exchange_n(address, &old, next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return old;
}

// Enough of the host side for a file that also launches its kernels.

#define UNIPROVE_HOST_API(api)                                                                             \
  enum api##Error_t { api##Success };                                                                      \
  enum api##MemcpyKind { api##MemcpyHostToDevice = 1, api##MemcpyDeviceToHost, api##MemcpyDeviceToDevice }; \
  typedef struct api##Event *api##Event_t;                                                                 \
  typedef struct api##Stream *api##Stream_t;                                                               \
  template <class T> api##Error_t api##Malloc(T **, size_t);                                               \
  api##Error_t api##Free(void *);                                                                          \
  api##Error_t api##Memset(void *, int, size_t);                                                           \
  api##Error_t api##Memcpy(void *, const void *, size_t, api##MemcpyKind);                                 \
  api##Error_t api##DeviceSynchronize();                                                                   \
  api##Error_t api##StreamSynchronize(api##Stream_t);                                                      \
  api##Error_t api##GetLastError();                                                                        \
  const char *api##GetErrorString(api##Error_t);                                                           \
  extern "C" api##Error_t api##LaunchKernel(const void *, dim3, dim3, void **, size_t = 0, api##Stream_t = 0); \
  extern "C" int api##ConfigureCall(dim3, dim3, size_t = 0, void * = 0);                                   \
  extern "C" int __##api##PushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);
UNIPROVE_HOST_API(hip)
UNIPROVE_HOST_API(cuda)
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define UNIPROVE_LAUNCH(kernel, grid, block, bytes, stream, ...) kernel<<<grid, block, bytes, stream>>>(__VA_ARGS__)
#define hipLaunchKernelGGL(kernel, ...) UNIPROVE_LAUNCH((kernel), __VA_ARGS__)
