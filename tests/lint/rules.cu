// Each marked line states the verdict of its sites of one rule, in blocks of 128 on sm_80.
#include <cuda_runtime.h>
#define KERNEL extern "C" __global__ void
#define T threadIdx.x
#define BLOCK_SYNC() asm volatile("barrier.sync 0;" ::: "memory")


KERNEL until_all_agree(int *v) {
  while (__nvvm_bar0_or(v[T] > 0)) v[T] -= 1;  // barrier: proved
}
KERNEL until_the_warp_agrees(int *v) {
  while (__any_sync(~0u, v[T] > 2)) {
    __syncthreads();  // barrier: warning
    v[T] /= 2;
  }
}
KERNEL flag_between_barriers(int *v) {
  __shared__ int flag, other[128];
  if (T == 0) flag = v[0];
  __syncthreads();
  other[T] = v[T];
  if (flag) __syncthreads();  // barrier: proved
  v[T] = other[T ^ 1];
}
KERNEL flag_that_races(int *v) {
  __shared__ int flag;
  do {
    if (T == 0) flag = atomicAdd(v, 1);
    __syncthreads();  // barrier: unknown
  } while (flag);
}
KERNEL flag_after_a_lock(int *v, int *lock) {
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  int seen = v[0];
  v[0] = seen + 1;
  __threadfence();
  atomicExch(lock, 0);
  if (seen) __syncthreads();  // barrier: unknown|warning
}
struct Sizes { int rows, columns, pad[8]; };
KERNEL bound_in_a_struct(Sizes sizes, int *v) {
  for (int row = 0; row < sizes.rows; row++) {
    v[T] += row;
    __syncthreads();  // barrier: proved
  }
}
KERNEL bound_in_a_local_array(int *v, int n) {
  int own[8];
  for (int i = 0; i < 8; i++) own[i] = T + i;
  own[v[0] & 7] = T;
  if (own[n & 7] < 64) __syncthreads();  // barrier: warning
}
KERNEL after_a_trap(int *v) {
  if (v[T] < 0) __builtin_trap();
  __syncthreads();  // barrier: proved
}
KERNEL loose_barriers_meet(int *v) {
  if (T % 2) {
    v[T] = 1;
    BLOCK_SYNC();  // barrier: proved
    v[0] += 1;
  } else {
    asm volatile("barrier.cta.sync 0;" ::: "memory");
    v[T] = 2;
  }
}
KERNEL loose_barrier_is_skipped(int *v) {
  if (T % 2) BLOCK_SYNC();  // barrier: error
  v[T] = 1;
  BLOCK_SYNC();
}
KERNEL counted_by_the_upper_warps(int *v) {
  if (T >= 64) asm volatile("bar.sync 1, 64;" ::: "memory");  // barrier: proved
}
KERNEL producer_and_consumer(int *v) {
  if (T < 64) asm volatile("bar.arrive 1, 128;" ::: "memory");  // barrier: proved
  else asm volatile("bar.sync 1, 128;" ::: "memory");  // barrier: proved
}
__device__ __attribute__((noinline)) void stage(int *v) {
  v[T] += 1;
  __syncthreads();  // barrier: error
}
KERNEL through_a_call(int *v) {
  if (T < 40) stage(v);
  __syncthreads();
}
__device__ void elsewhere(int *);
KERNEL not_understood(int *v) {
  elsewhere(v);  // barrier: unknown
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(0) : "memory");  // barrier: unknown
}
KERNEL members_exit(int *v, int n) {
  if (T >= n) return;
  v[T] = __ballot_sync(~0u, v[T]);  // sync-mask: proved
}
KERNEL members_meet_across_a_branch(int *v) {
  if (T % 2) {
    __syncwarp();  // sync-mask: proved
    v[T] = 1;
  } else {
    v[T] = 2;
    __syncwarp();
  }
  __syncthreads();
}
KERNEL halves(int *v) {
  if (T & 16) v[T] = __shfl_xor_sync(0xffff0000, v[T], 8);  // sync-mask: proved, absent-lane: proved
  __syncthreads();
}
KERNEL halves_loop_apart(int *v) {
  for (int i = 0; i < T / 16; i++) {
    v[T] += i;
    __syncwarp(0xffffu << (T & 16));  // sync-mask: proved
  }
  __syncthreads();
}
KERNEL index_may_overflow(int *v) {
  int id = blockIdx.x * blockDim.x + T;
  if (id % 32 < 8) __syncwarp(0xff);  // sync-mask: unknown
  __syncthreads();
}
KERNEL masks_differ(int *v) {
  __syncwarp(T % 32 ? ~0u : 1);  // sync-mask: error
  __syncthreads();
}
KERNEL whoever_is_active(int *v) {
  if (v[T]) v[T] = __ballot_sync(__activemask(), T);  // sync-mask: proved
  __syncthreads();
}
KERNEL junk_goes_unused(int *v) {
  if (T >= 16) return;
  int sum = v[T];
  sum += __shfl_down_sync(0xffff, sum, 8);  // absent-lane: proved
  sum += __shfl_down_sync(0xffff, sum, 4);  // absent-lane: proved
  if (T < 4) v[T] = sum;
}
KERNEL junk_is_used(int *v) {
  if (T >= 16) return;
  int sum = v[T];
  sum += __shfl_down_sync(0xffff, sum, 8);  // absent-lane: error
  sum += __shfl_down_sync(0xffff, sum, 4);  // absent-lane: proved
  if (T < 5) v[T] = sum;
}

// Only odd threads reach the barrier. The function is the user's, whatever its name starts with.
__device__ __noinline__ void half_reduce(int *v) {
  v[T] += 1;
  __syncthreads();  // barrier: warning|error
  v[T] += v[T ^ 64];
}
KERNEL odd_threads_call(int *v) { if (T & 1) half_reduce(v); }
// Defined in another file, and free to wait at a barrier.
extern __device__ void vload_tile(int *v);
KERNEL unseen_callee(int *v) {
  if (T < 40) vload_tile(v);  // barrier: unknown
}

// Only 40 threads run the bar.sync.
extern "C" { __shared__ int s_buf[128]; }
KERNEL barrier_after_a_symbol(int *v) {
  int x = 0;
  s_buf[T] = 1;
  if (T < 40) asm volatile("mov.u32 %0, s_buf; bar.sync 0;" : "=r"(x) :: "memory");  // barrier: unknown|warning
  v[T] = x;
}

// Right and free of races: each read follows the barrier that follows the write.
#define SYNC() asm volatile("barrier.sync 0;" ::: "memory")
#define COUNTED() asm volatile("bar.sync 1, 128;" ::: "memory")
// n == m, so every thread waits 1 + m times.
KERNEL consumer_first(int *v) {
  __shared__ int n;
  if (T >= 32) {
    SYNC();  // barrier: unknown|proved
    for (int i = 0; i < n; i++) { v[T] += i; SYNC(); }  // barrier: unknown|proved
  } else {
    int m = v[200] & 3;
    if (T == 0) n = m;
    SYNC();  // barrier: unknown|proved
    for (int i = 0; i < m; i++) { v[T] -= i; SYNC(); }  // barrier: unknown|proved
  }
}
// m is 3 in every thread.
KERNEL arrive_then_read(int *v) {
  __shared__ int n;
  int m = 3;
  if (T >= 64) { COUNTED(); m = n; }
  else { if (T == 0) n = 3; asm volatile("bar.arrive 1, 128;" ::: "memory"); }
  if (m == 3) __syncthreads();  // barrier: unknown|proved
}
KERNEL syncwarp_on_both_sides(int *v) {
  __shared__ int n[4];
  int m = 3;
  if (T % 32 < 5) { __syncwarp(); m = n[T / 32]; }
  else { if (T % 32 == 7) n[T / 32] = 3; __syncwarp(); v[T] = 1; }
  if (m == 3) __syncthreads();  // barrier: unknown|proved
}

// The tickets are 0 to 127 in every run, so all threads wait.
KERNEL ticket(int *v) {
  __shared__ int next;
  if (T == 0) next = 0;
  __syncthreads();
  int own = atomicAdd(&next, 1);
  __syncthreads();
  if (own < 128) __syncthreads();  // barrier: unknown|proved
}

// Matrix operations.
#if __CUDA_ARCH__ >= 750
#define TRANSPOSE(guard, x) asm volatile(guard "movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(x))
KERNEL matrices_by_the_warp(int *v, float *c, int n) {
  float tile[8] = {1, 2, 3};
  if (T / 32 < n) __hmma_m16n16k16_st_c_f32(c + T / 32 * 256, tile, 16, 0);  // sync-mask: proved
  if (T >= 64) TRANSPOSE("", v[T]);  // sync-mask: proved
}
KERNEL matrices_after_an_exit(float *c, int n) {
  float tile[8] = {1, 2, 3};
  if (T < n) __hmma_m16n16k16_st_c_f32(c, tile, 16, 0);  // sync-mask: error
}
KERNEL matrices_by_half_a_warp(int *v) {
  if (T >= 48) TRANSPOSE("", v[T]);  // sync-mask: error
}
KERNEL matrices_under_a_guard(int *v) {
  TRANSPOSE("@p ", v[T]);  // sync-mask: unknown
  TRANSPOSE("bar.sync 3; ", v[T]);  // sync-mask: unknown
}
#endif
KERNEL texture_then_barrier(float *c, long long map) {
  asm volatile("{ .reg .f32 a, b, d; tex.1d.v4.f32.s32 {%0, a, b, d}, [%1, {%2}]; /* // */ bar.sync 0; }"  // barrier: unknown
               : "=f"(c[T]) : "l"(map), "r"(T));
}

// Waits that meet across the arms of a branch.
#define BAR(action, number, count) asm volatile("bar." action " %0, %1;" ::"r"(number), "r"(count) : "memory")
KERNEL one_arm_has_no_wait(int *v) {
  if (T % 4 == 0) { __syncwarp(); v[T] = 1; }  // sync-mask: error
  else if (T % 4 != 1) { atomicAdd(v, 1); __syncwarp(); v[T + 1] = 2; }  // sync-mask: error
  __syncthreads();
}
KERNEL arms_have_other_masks(int *v) {
  if (T % 2) { __syncwarp(); v[T] = 1; }  // sync-mask: error
  else { atomicAdd(v, 1); __syncwarp(0x7fffffff); v[T + 1] = 2; }  // sync-mask: error
  __syncthreads();
}
KERNEL one_arm_waits_twice(int *v) {
  if (T % 2) {
    SYNC();  // barrier: proved
    v[T] = 1;
    SYNC();  // barrier: error|warning
    v[0] = 3;
  } else {
    atomicAdd(v, 1);
    SYNC();
    v[T + 1] = 2;
  }
}
KERNEL aligned_barriers_do_not_meet(int *v) {
  if (T % 2) { __syncthreads(); v[T] = 1; }  // barrier: error
  else { atomicAdd(v, 1); __syncthreads(); v[T + 1] = 2; }
}
KERNEL there_and_back(int *v) {
  if (T < 64) { BAR("arrive", 1, 128); BAR("sync", 2, 128); }  // barrier: proved
  else { BAR("sync", 1, 128); BAR("arrive", 2, 128); }  // barrier: proved
}
KERNEL each_waits_for_the_other(int *v) {
  if (T < 64) { BAR("sync", 1, 128); BAR("arrive", 2, 128); }  // barrier: error|unknown
  else { BAR("sync", 2, 128); BAR("arrive", 1, 128); }  // barrier: error|unknown
}
KERNEL too_few_arrive(int *v) {
  if (T < 32) BAR("arrive", 1, 128);  // barrier: unknown
  else if (T < 96) BAR("sync", 1, 128);  // barrier: error
  __syncthreads();
}
KERNEL a_warp_is_split(int *v) {
  if (T < 48) BAR("arrive", 1, 128);  // barrier: unknown
  else BAR("sync", 1, 128);  // barrier: unknown
}
KERNEL producer_may_run_ahead(int *v, int n) {
  for (int i = 0; i < n; i++)
    if (T < 64) BAR("arrive", 1, 128);  // barrier: unknown
    else BAR("sync", 1, 128);  // barrier: unknown
}

// Computed numbers and counts.
KERNEL a_number_for_each_group(int *v) {
  BAR("sync", 1 + T / 64, 64);  // barrier: proved
  __syncthreads();  // barrier: proved
}
KERNEL a_group_takes_number_zero(int *v) {
  BAR("sync", T / 64, 64);  // barrier: unknown|error
  __syncthreads();  // barrier: unknown|error
}
KERNEL groups_are_too_small(int *v) {
  BAR("sync", 1 + T / 32, 64);  // barrier: error
}
KERNEL groups_share_a_number(int *v) {
  BAR("sync", 1 + T / 32 % 2, 32);  // barrier: unknown
}
KERNEL count_is_the_block(int *v) {
  BAR("sync", 1, blockDim.x);  // barrier: proved
  BAR("sync", 2, blockDim.x + 32);  // barrier: error
}

// A proof for one shuffle serves a later one only if the same lanes get there.
KERNEL fewer_come_the_second_time(int *v) {
  if (T < 16) {
    int x = __shfl_xor_sync(0xffff, v[T], 1);  // sync-mask: proved, absent-lane: proved
    x += __shfl_xor_sync(0xffff, x, 1);  // sync-mask: proved, absent-lane: proved
    if (T % 2) x += __shfl_xor_sync(0xffff, x, 1);  // sync-mask: error, absent-lane: error
    v[T] = x;
  }
  __syncthreads();
}
KERNEL another_lane_the_second_time(int *v) {
  if (T >= 16) return;
  int x = __shfl_xor_sync(0xffff, v[T], 8);  // absent-lane: proved
  v[T] = __shfl_down_sync(0xffff, x, 8);  // absent-lane: error
}
