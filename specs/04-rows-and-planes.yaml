# threadIdx.y is uniform if no wave crosses from one row to the next, and threadIdx.z likewise for planes.
name: rows-of-whole-waves
block: any
assume:
  - blockDim.x % warpSize == 0
claims:
  - uniform: threadIdx.y
  - uniform: threadIdx.z
  - uniform: threadIdx.x / warpSize
  # What is computed from a uniform value is uniform, so a readfirstlane may come before or after a shift.
  - uniform: threadIdx.y << 2
---
name: planes-of-whole-waves
block: any
assume:
  - blockDim.x * blockDim.y % warpSize == 0
claims:
  - uniform: threadIdx.z
  - divergent: threadIdx.y
---
# Rows are not padded: threads (64, 0) and (0, 1) share the second wave.
name: block-65x2
wave: 64
block: [65, 2]
claims:
  - divergent: threadIdx.x / 64
  - divergent: threadIdx.y
  - uniform: (threadIdx.y * 65 + threadIdx.x) / 64
---
# A width that is a power of two avoids this, whether it is more than a wave or less.
name: power-of-two-width
blocks: [[16, 8], [32, 6], [128, 3], [256, 2, 2]]
claims:
  - uniform: threadIdx.x / warpSize
  - uniform: threadIdx.x & ~(warpSize - 1)
---
# Narrow rows share a wave in groups, so a small division makes the row uniform.
name: narrow-rows
block: [16, 16]
claims:
  - divergent: threadIdx.y
  - uniform: threadIdx.y / (warpSize / 16)
---
# The same for planes. Here the wave number needs no threadIdx.x at all.
name: small-planes
block: [8, 2, 16]
claims:
  - divergent: threadIdx.z
  - uniform: threadIdx.z / (warpSize / 16)
  - uniform: (threadIdx.z * blockDim.y + threadIdx.y) / (warpSize / 8)
