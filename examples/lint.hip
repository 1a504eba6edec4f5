// For each of the rules of `uniprove lint` that are about AMD GPUs, a wrong kernel and its fix.
#include <hip/hip_runtime.h>

__global__ void scalar_wrong(int *v) {
  v[threadIdx.x] = __builtin_amdgcn_readlane(v[threadIdx.x], threadIdx.x / 32);
}

__global__ void scalar_fixed(int *v) { v[threadIdx.x] = __shfl(v[threadIdx.x], threadIdx.x / 32); }

__global__ void ballot_wrong(int *v) {
  unsigned hits = __ballot(v[threadIdx.x] > 0);
  v[threadIdx.x] = __popc(hits);
}

__global__ void ballot_fixed(int *v) { v[threadIdx.x] = __popcll(__ballot(v[threadIdx.x] > 0)); }

__global__ void size_wrong(int *v) { v[threadIdx.x] = __shfl(v[threadIdx.x], 0); }

__global__ void size_fixed(int *v) {
  __shared__ int stage[1024];
  stage[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = stage[threadIdx.x / 32 * 32];
}
