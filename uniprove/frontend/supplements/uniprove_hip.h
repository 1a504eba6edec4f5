// What AMD's headers need from a compiler and a device library of their own time.
#pragma once

#if HIP_VERSION_MAJOR < 6
extern "C" {
__device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 a) { return __builtin_amdgcn_rcph(a); }
typedef _Float16 __uniprove_halves __attribute__((ext_vector_type(2)));
__device__ inline __uniprove_halves __llvm_amdgcn_rcp_2f16(__uniprove_halves a) {
  return __uniprove_halves{__llvm_amdgcn_rcp_f16(a.x), __llvm_amdgcn_rcp_f16(a.y)};
}
}
#endif

// Left as calls, these would have no meaning, or would swell the register counts of a patch.
#ifdef UNIPROVE_NO_OCKL
extern "C" {
#define UNIPROVE_BY_AXIS(name, read, beyond)                                               \
  __device__ inline size_t name(uint axis) {                                               \
    return axis == 0 ? read##x() : axis == 1 ? read##y() : axis == 2 ? read##z() : beyond; \
  }
UNIPROVE_BY_AXIS(__ockl_get_local_id, __builtin_amdgcn_workitem_id_, 0)
UNIPROVE_BY_AXIS(__ockl_get_group_id, __builtin_amdgcn_workgroup_id_, 0)
#ifndef UNIPROVE_EDGE_BLOCKS  // the builtin gives the size of a whole block
UNIPROVE_BY_AXIS(__ockl_get_local_size, __builtin_amdgcn_workgroup_size_, 1)
#endif
#undef UNIPROVE_BY_AXIS
__device__ inline bool __ockl_wfany_i32(int vote) { return __builtin_amdgcn_ballot_w64(vote) != 0; }
__device__ inline bool __ockl_wfall_i32(int vote) { return __builtin_amdgcn_ballot_w64(!vote) == 0; }
__device__ inline uint __ockl_clz_u32(uint a) { return a ? __builtin_clz(a) : 32; }
__device__ inline uint64_t __ockl_clz_u64(uint64_t a) { return a ? __builtin_clzll(a) : 64; }
__device__ inline uint __ockl_mul_hi_u32(uint a, uint b) { return uint64_t(a) * b >> 32; }
__device__ inline int __ockl_mul_hi_i32(int a, int b) { return int64_t(a) * b >> 32; }
}
#endif
