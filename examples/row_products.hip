// Each wave scales one row by the product of a list of factors.
#include <hip/hip_runtime.h>

__global__ void scale_rows(const unsigned *__restrict__ starts, const float *__restrict__ factors,
                           const float *__restrict__ in, float *__restrict__ out, unsigned rows) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned row = id / warpSize;
  if (row < rows) {
    float scale = 1;
    for (unsigned i = starts[row]; i < starts[row + 1]; i++)
      scale *= factors[i];
    out[id] = scale * in[id];
  }
}

void run(const unsigned *starts, const float *factors, const float *in, float *out, unsigned rows) {
  scale_rows<<<(rows + 3) / 4, 256>>>(starts, factors, in, out, rows);
}
