# If the grid is not a multiple of the block, as OpenCL 2.0 allows, the blocks on its edges are smaller and
# their rows are shorter. These two specs differ only in that.
name: full-blocks-only
block: [128, 4]
claims:
  - uniform: threadIdx.y
  - uniform: threadIdx.x / warpSize
  - uniform: (threadIdx.y * 128 + threadIdx.x) / warpSize
---
name: with-edge-blocks
block: [128, 4]
partial_blocks: true
claims:
  - divergent: threadIdx.y
  - divergent: threadIdx.x / warpSize
  - divergent: (threadIdx.y * 128 + threadIdx.x) / warpSize
  # blockDim is the block's real size, so an id that reads it survives.
  - uniform: (threadIdx.y * blockDim.x + threadIdx.x) / warpSize
---
name: planes-with-edge-blocks
block: [64, 1, 3]
partial_blocks: true
claims:
  - divergent: threadIdx.z
---
# In one dimension an edge block only loses its last threads.
name: one-dimension-with-edge-blocks
block: 256
partial_blocks: true
claims:
  - uniform: threadIdx.x / warpSize
  - uniform: (blockIdx.x * 256 + threadIdx.x) / warpSize
  - divergent: (blockIdx.x * blockDim.x + threadIdx.x) / warpSize
