#include <cuda_runtime.h>

__device__ inline unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ inline unsigned now() {
  unsigned time;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(time));
  return time;
}

extern "C" __global__ void scale_by_warp(const float *scales, float *values, unsigned *times) {
  unsigned first = threadIdx.x - lane_id();
  values[threadIdx.x] *= scales[first];
  times[threadIdx.x] = now();
}
