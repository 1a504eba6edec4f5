// Each kernel's name ends in the verdict of its `wave-size` site, in blocks of 128.
#include <hip/hip_runtime.h>
#define KERNEL extern "C" __global__ void
#define T threadIdx.x

template <class V> __device__ V total(V x, int first) {
  for (int d = first; d; d /= 2) x += __shfl_down(x, d);
  return x;
}

KERNEL through_shared_memory_proved(int *v) {
  __shared__ int stage[128];
  stage[T] = v[T];
  __syncthreads();
  v[T] = stage[T ^ 64];
}
KERNEL with_a_width_proved(int *v) { v[T] = __shfl(v[T], T % 32 ^ 1, 32); }
KERNEL with_no_width_error(int *v) { v[T] = __shfl(v[T], T % 32 ^ 1); }
KERNEL butterfly_proved(int *v) {
  int x = v[T];
  for (int d = 16; d; d /= 2) x += __shfl_xor(x, d);
  v[T] = x;
}
KERNEL across_the_halves_error(int *v) { v[T] = __shfl_down(v[T], 1); }
KERNEL from_a_lane_that_left_unknown(int *v) {
  if (T % 2) v[T] = __shfl(v[T], 0, 32);
}
KERNEL lane_is_stored_too_error(int *v) { v[T] = __shfl(v[T], 0, 32) + __lane_id(); }

KERNEL atomic_total_unknown(int *v, int *sum) {
  int x = total(v[T], warpSize / 2);
  if (T % warpSize == 0) atomicAdd(sum, x);
}
KERNEL atomic_total_of_half_error(int *v, int *sum) {
  int x = total(v[T], 16);
  if (T % warpSize == 0) atomicAdd(sum, x);
}
KERNEL rounding_warning(float *v, float *sum) {
  __shared__ float parts[4];
  float x = total(v[T], warpSize / 2), all = 0;
  if (T % warpSize == 0) parts[T / warpSize] = x;
  __syncthreads();
  for (int i = 0; i < 128 / warpSize; i++) all += parts[i];
  if (T == 0) *sum = all;
}
KERNEL rows_dealt_to_waves_unknown(const int *v, int *out) {
  int waves = gridDim.x * blockDim.x / warpSize;
  for (int row = (blockIdx.x * blockDim.x + T) / warpSize; row < 12; row += waves)
    if (T % warpSize == 0) out[row] = row;
}
