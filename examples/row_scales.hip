// Each wave scales one row. Launch it with blocks of 256 threads.
#include <hip/hip_runtime.h>

__global__ void scale_rows(const float *__restrict__ scales, const float *__restrict__ in,
                           float *__restrict__ out, unsigned rows) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned row = id / warpSize;
  if (row < rows)
    out[id] = scales[row] * in[id];
}
