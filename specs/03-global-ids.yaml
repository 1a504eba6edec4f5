# A global id adds `block * size` to the local one. That keeps waves aligned only if the size is a multiple
# of the wave size. The ids here are unsigned unless they say otherwise; 01-first-kernel.yaml shows why.
name: global-id-1d
block: any
assume:
  - blockDim.y == 1 && blockDim.z == 1
  - blockDim.x % warpSize == 0
code: |
  unsigned gtid = blockIdx.x * blockDim.x + threadIdx.x;
claims:
  - uniform: gtid / warpSize
  - uniform: gtid / (3 * warpSize)
  - divergent: (int)gtid / warpSize
---
name: global-id-2d
block: any
assume:
  - blockDim.z == 1
  - blockDim.x * blockDim.y % warpSize == 0
code: |
  unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  unsigned size = blockDim.x * blockDim.y;
  unsigned gtid = block * size + (threadIdx.y * blockDim.x + threadIdx.x);
  unsigned in_row_of_blocks = blockIdx.x * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: gtid / warpSize
  - uniform: gtid / (3 * warpSize)
  - uniform: in_row_of_blocks / warpSize
  - divergent: (int)gtid / warpSize
---
name: global-id-3d
block: any
args:
  d: unsigned
assume:
  - blockDim.x * blockDim.y * blockDim.z % warpSize == 0
code: |
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned size = blockDim.x * blockDim.y * blockDim.z;
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned gtid = block * size + ltid;
  unsigned expanded = blockIdx.x * blockDim.x * blockDim.y * blockDim.z
                    + threadIdx.z * blockDim.y * blockDim.x + threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: gtid / warpSize
  - uniform: expanded / warpSize
  # The divisor and the block size may be different multiples of the wave size.
  - uniform: gtid / (7 * warpSize)
  # The block's number does not matter: any shared factor will do.
  - uniform: (d * size + ltid) / warpSize
  - divergent: (d + ltid) / warpSize
  - divergent: (int)gtid / warpSize
---
# One thread more than a wave: the second block starts in the middle of a quotient.
name: one-thread-too-many
wave: 64
block: 65
claims:
  - uniform: threadIdx.x / warpSize
  - divergent: (blockIdx.x * blockDim.x + threadIdx.x) / warpSize
---
name: global-id-any-size
block: any
code: |
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned gtid = blockIdx.x * (blockDim.x * blockDim.y * blockDim.z) + ltid;
claims:
  - divergent: gtid / warpSize
  - uniform: gtid / warpSize
    when: blockIdx.x == 0
