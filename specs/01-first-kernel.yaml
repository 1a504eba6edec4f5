# Start here. A kernel scales each element by a factor that belongs to its wave, and its author would like
# that factor to come from one scalar load. Whether it can depends on the type of `tid`.
name: signed-id
block: 256
args:
  n: int
  scales: const float*
  offsets: const float*
code: |
  int tid = blockIdx.x * blockDim.x + threadIdx.x;
  int wid = tid / warpSize;
  int lane = tid % warpSize;
claims:
  # Past 2^31 threads `tid` is negative, and division rounds toward zero: -64 / 64 is -1, but -63 / 64 is 0.
  - divergent: wid
  # The usual bounds check lets every negative id through.
  - divergent: wid
    when: tid < n
  # Any one of these repairs it.
  - uniform: scales[wid]
    when: tid >= 0 && tid < n
  - uniform: (unsigned)tid / warpSize
  - uniform: tid >> 6
  # Only the quotient is shared. The remainder is the lane.
  - divergent: lane
  - divergent: offsets[lane]
    when: tid >= 0 && tid < n
---
# So does a promise that the grid is small.
name: bounded-grid
blocks: [64, 256, 1024]
args:
  scales: const float*
assume:
  - gridDim.x <= 65535
code: |
  int tid = blockIdx.x * blockDim.x + threadIdx.x;
  int wid = tid / warpSize;
claims:
  - uniform: wid
  - uniform: scales[wid]
  # Dividing only the block's part is uniform too, but it gives all the waves of a block one number.
  - uniform: blockIdx.x * blockDim.x / warpSize
  # In a block of whole waves the remainder drops the block's part, but it is still not threadIdx.x.
  - uniform: tid % warpSize == threadIdx.x % warpSize
  - uniform: tid % warpSize - threadIdx.x
