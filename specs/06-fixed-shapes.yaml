# Kernels whose shape is fixed, as `reqd_work_group_size` fixes it, and that load `a[wid]`.
name: block-1x4
block: [1, 4]
args: {a: const float*}
claims:
  # Uniform because it is always 0; the width is no multiple of a wave.
  - uniform: a[threadIdx.x]
  - divergent: a[threadIdx.y]
---
name: block-128x4
block: [128, 4]
args: {a: const float*}
claims:
  - uniform: a[threadIdx.y]
---
name: block-64x1x3
block: [64, 1, 3]
args: {a: const float*}
claims:
  - uniform: a[threadIdx.z]
---
name: one-row
blocks: [128, 256]
args: {a: const float*}
claims:
  - uniform: a[threadIdx.x / warpSize]
  - uniform: a[threadIdx.x / (3 * warpSize)]
---
name: rows-of-64
blocks: [[64, 2], [64, 5]]
args: {a: const float*}
code: |
  const uint ltid = threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: a[ltid / warpSize]
  - uniform: a[ltid / (3 * warpSize)]
  # A compiler may simplify the quotient to threadIdx.y. If they ever differed, this would show a lane.
  - uniform: (ltid / 64 - threadIdx.y) * threadIdx.x
---
# 2048 threads are more than any AMD or NVIDIA GPU launches in one block, so this spec raises the limit.
name: block-32x32x2
block: [32, 32, 2]
max_block_threads: 2048
args: {a: const float*}
code: |
  const uint factored = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const uint expanded = threadIdx.z * blockDim.y * blockDim.x + threadIdx.y * blockDim.x + threadIdx.x;
claims:
  - uniform: a[factored / warpSize]
  - uniform: a[expanded / warpSize]
  - uniform: a[factored / (7 * warpSize)]
  - uniform: a[expanded / (7 * warpSize)]
  # Two rows make a wave of 64, and one row a wave of 32.
  - uniform: (threadIdx.z * blockDim.y + threadIdx.y) / 2
  - divergent: threadIdx.z * blockDim.y + threadIdx.y
