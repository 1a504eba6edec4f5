// Each marked line states the verdict of its sites of one rule, in blocks of 128 on gfx90a.
#include <hip/hip_runtime.h>
#define KERNEL extern "C" __global__ void
#define T threadIdx.x

KERNEL first_lane_of_a_wave(int *v) {
  if (__builtin_amdgcn_readfirstlane(T)) __syncthreads();  // barrier: warning
}
KERNEL first_lane_of_an_argument(int *v) {
  if (__builtin_amdgcn_readfirstlane(v[0])) __syncthreads();  // barrier: proved
}
KERNEL mask_on_hip(int *v) {
  v[T] = __shfl_sync(~0ull, v[T], 0);  // sync-mask: proved
  v[T] = __ballot_sync(0xffffffffull, v[T]) != 0;  // sync-mask: error
}
KERNEL lane_indices(int *v) {
  v[T] = __builtin_amdgcn_readlane(v[T], T / 64);  // scalar-operand: proved
  v[T + 128] = __builtin_amdgcn_readlane(T, T / 16);  // scalar-operand: error
}
KERNEL inactive_lane(int *v) {
  if (T % 2) v[T] = __builtin_amdgcn_readlane(v[T], 0);  // absent-lane: error
}
KERNEL assembly_that_is_not_read(int *v) {
  asm volatile("s_sethalt %0" ::"s"(T));  // scalar-operand: error, barrier: unknown
}
KERNEL rows(int *v) {
  if (T % 64 < 40) v[T] = __builtin_amdgcn_mov_dpp(v[T], 0x140, 15, 15, false);  // absent-lane: error
}
KERNEL both_halves(unsigned *v) {
  unsigned long long hits = __ballot(v[T]);  // narrow-ballot: proved
  v[T] = T & 32 ? hits >> 32 : hits;
}
KERNEL narrow_mask(unsigned *v) {
  v[T] = __popcll(__ballot(v[T]) & v[T + 128]);  // narrow-ballot: error
}
KERNEL only_low_lanes_vote(unsigned *v) {
  if (T % 64 < 32) v[T] = __ballot(v[T]);  // narrow-ballot: proved
}

// All 64 bits of the ballot are stored.
extern "C" __global__ void quarters(unsigned short *out, int *v) {
  unsigned long long m = __ballot(v[threadIdx.x] > 0);  // narrow-ballot: proved
#pragma nounroll
  for (int i = 0; i < 4; i++) { out[4 * threadIdx.x + i] = (unsigned short)m; m >>= 16; }
}

// With row_shr:1, no bound_ctrl and no old value, lane 0 of each row has no source,
// and stores whatever its register held.
extern "C" __global__ void shift_right(int *v) {
  v[threadIdx.x] = __builtin_amdgcn_mov_dpp(v[threadIdx.x], 0x111, 15, 15, false);  // absent-lane: unknown|error
}

KERNEL until_the_block_agrees(int *v) {
  while (__syncthreads_or(v[T] > 0)) v[T] -= 1;  // barrier: proved
  if (__syncthreads_count(v[T]) > 3) __syncthreads();  // barrier: proved
}
KERNEL some_do_not_vote(int *v) {
  int count = __syncthreads_count(T < 5);  // barrier: proved
  if (T < count) v[T] = __syncthreads_and(v[T]);  // barrier: warning
}
KERNEL scalar_moves(int *v, int n) {
  asm volatile("s_mov_b32 m0, %0" ::"s"(n));  // scalar-operand: proved, barrier: missing
  asm volatile("s_mov_b32 exec_lo, %0" ::"s"(n));  // barrier: unknown
}
