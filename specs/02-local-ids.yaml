# Threads fill the lanes of a block's waves in linear order, x first. So a linear local id, divided by a
# multiple of the wave size, is uniform for every block size. The id must cover each dimension that is used.
name: local-id-1d
block: any
assume:
  - blockDim.y == 1 && blockDim.z == 1
code: |
  int ltid = threadIdx.x;
claims:
  - uniform: ltid / warpSize
  - uniform: ltid / (3 * warpSize)
  - divergent: ltid % warpSize
---
name: local-id-2d
block: any
assume:
  - blockDim.z == 1
code: |
  int ltid = threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: ltid / warpSize
  - uniform: ltid / (3 * warpSize)
  - divergent: threadIdx.x / warpSize
---
# The three-dimensional id needs no assumption at all, however it is spelled.
name: local-id-3d
block: any
code: |
  int factored = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int expanded = threadIdx.z * blockDim.y * blockDim.x + threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: factored / warpSize
  - uniform: expanded / warpSize
  - uniform: factored / (7 * warpSize)
  - uniform: expanded / (7 * warpSize)
  - divergent: factored / 48
  - divergent: (threadIdx.y * blockDim.x + threadIdx.x) / warpSize
---
# With a known shape the strides are numbers. They have to be the right ones.
name: constant-strides
block: [24, 5, 4]
claims:
  - uniform: (threadIdx.z * 120 + threadIdx.y * 24 + threadIdx.x) / warpSize
  - divergent: (threadIdx.z * 128 + threadIdx.y * 24 + threadIdx.x) / warpSize
  - divergent: (threadIdx.z * 120 + threadIdx.y * 32 + threadIdx.x) / warpSize
