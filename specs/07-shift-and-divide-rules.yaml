# Rules that a compiler could match on a linear local id. Their constants are arguments here, so each proof
# covers every constant. Beside each rule stands its nearest wrong version.
name: shift-rules
block: any
args: {c: unsigned}
assume:
  - c < 32
code: |
  const unsigned log2_wave = warpSize == 64 ? 6 : 5;
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
claims:
  - uniform: ltid >> c
    when: c >= log2_wave
  - uniform: (int)ltid >> c
    when: c >= log2_wave
  - divergent: ltid >> c
    when: c >= log2_wave - 1
---
name: divide-rules
block: any
args: {c: int}
code: |
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
claims:
  - uniform: ltid / (unsigned)c
    when: c != 0 && c % warpSize == 0
  # A signed divisor need not be positive, since a local id is never negative.
  - uniform: (int)ltid / c
    when: c != 0 && c % warpSize == 0
  - divergent: ltid / (unsigned)c
    when: c >= warpSize
  # The remainder by the same divisor is not uniform.
  - divergent: ltid % (unsigned)c
    when: c != 0 && c % warpSize == 0
---
# A matcher is tempted to look through casts. Extension is harmless, and so is truncating an unsigned id.
name: casts
block: any
code: |
  unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
claims:
  - uniform: (uint64_t)ltid / warpSize
  - uniform: (uint16_t)ltid / (3 * warpSize)
  - uniform: (uint8_t)ltid / warpSize
  - uniform: (int8_t)ltid >> 6
  # Truncation can make the id negative, and then signed division splits a wave.
  - divergent: (int8_t)ltid / warpSize
