// For each rule of `uniprove lint`, a wrong kernel and its fix.
#include <cuda_runtime.h>

__global__ void barrier_wrong(int *v, int n) {
  __shared__ int stage[128];
  if (threadIdx.x < n) {
    stage[threadIdx.x] = v[threadIdx.x];
    __syncthreads();
  }
  __syncthreads();
  v[threadIdx.x] = stage[0];
}

__global__ void barrier_fixed(int *v, int n) {
  __shared__ int stage[128];
  if (threadIdx.x < n) stage[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = stage[0];
}

__global__ void mask_wrong(int *v) {
  if (v[threadIdx.x] > 0) v[threadIdx.x] = __ballot_sync(0xffffffff, v[threadIdx.x] > 9);
  __syncthreads();
}

__global__ void mask_fixed(int *v) {
  int own = v[threadIdx.x];
  unsigned positive = __ballot_sync(0xffffffff, own > 0);
  if (own > 0) v[threadIdx.x] = __ballot_sync(positive, own > 9);
  __syncthreads();
}

__global__ void absent_wrong(int *v, int n) {
  if (threadIdx.x >= n) return;
  v[threadIdx.x] += __shfl_down_sync(0xffffffff, v[threadIdx.x], 1);
}

__global__ void absent_fixed(int *v, int n) {
  int own = threadIdx.x < n ? v[threadIdx.x] : 0;
  int next = __shfl_down_sync(0xffffffff, own, 1);
  if (threadIdx.x < n) v[threadIdx.x] = own + next;
}
