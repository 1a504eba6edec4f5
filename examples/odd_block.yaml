# Is threadIdx.x / 64 the same in every lane? Not if a row is 65 threads long.
wave: 64
block: 65x2
claims:
  - uniform: threadIdx.x / 64
