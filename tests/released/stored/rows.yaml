version: 1
name: rows
wave: 64
blocks: [[64, 4], 65x2]
args: {n: int}
code: |
  int flat = threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: (flat + 64 * n) / 64u
  - uniform: threadIdx.y
