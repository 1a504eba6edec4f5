# An `and` can clear the bits in which the lanes of a wave differ. `m << t` stands for any mask with `t`
# trailing zeros, and `c` for any shift.
name: shared-mask
block: any
args: {m: unsigned, t: unsigned, c: unsigned}
assume:
  - t < 32 && c < 32
code: |
  const unsigned log2_wave = warpSize == 64 ? 6 : 5;
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned mask = m << t;
claims:
  - uniform: ltid & mask
    when: t >= log2_wave
  - divergent: ltid & mask
    when: t >= log2_wave - 1
  # A right shift has dropped some of those bits already.
  - uniform: (ltid >> c) & mask
    when: c + t >= log2_wave
  - uniform: ((int)ltid >> c) & mask
    when: c + t >= log2_wave
  - divergent: (ltid >> c) & mask
    when: c + t >= log2_wave - 1
  # A left shift has moved them up.
  - uniform: (ltid << c) & mask
    when: t >= c && t - c >= log2_wave
  - divergent: (ltid << c) & mask
    when: t >= log2_wave
---
# Counting trailing zeros is not enough. All three rules fail if the mask itself differs by lane.
name: per-lane-mask
block: any
args: {t: unsigned, c: unsigned}
varying: {m: unsigned}
assume:
  - t < 32 && c < 32
code: |
  const unsigned log2_wave = warpSize == 64 ? 6 : 5;
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned mask = m << t;
claims:
  - divergent: ltid & mask
    when: t >= log2_wave
  - divergent: (ltid >> c) & mask
    when: c + t >= log2_wave
  - divergent: (ltid << c) & mask
    when: t >= c && t - c >= log2_wave
  # Such a mask needs no input: the id makes one.
  - divergent: ltid & (ltid << 6)
