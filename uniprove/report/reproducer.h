// Two lanes of one wave that differ in: $title
// Written by uniprove. Build it with `$build`, for a GPU whose waves have $wave lanes.
// It exits with 0 if the lanes differ, 1 if they do not, and 2 if the launch cannot be made.
$includes
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace uniprove {
typedef unsigned long long Bits;
struct Seen { bool ran, negative; Bits bits; unsigned x, y, z; int wave; };

template <class T> __device__ T from_bits(Bits bits) { T value; memcpy(&value, &bits, sizeof value); return value; }
template <class D> __device__ size_t along(const D &ids, unsigned d) { return d == 0 ? ids.x : d == 1 ? ids.y : ids.z; }

// Only the cells that the counterexample reads, whose indices may lie outside any real array.
template <class T, int N> struct Memory {
  Bits start;
  struct { long long index; T value; } cells[N + 1];
  __device__ T operator[](Bits index) const {
    for (int n = 0; n < N; n++)
      if ((Bits)cells[n].index == start + index) return cells[n].value;
    return from_bits<T>(0);
  }
  __device__ T operator*() const { return (*this)[0]; }
  __device__ Memory operator+(Bits offset) const { Memory moved = *this; moved.start += offset; return moved; }
  __device__ Memory operator-(Bits offset) const { return *this + (0 - offset); }
};

// A float is shown as its bits.
template <class T> __device__ void record(Seen *seen, T value) {
  Bits bits = 0;
  memcpy(&bits, &value, sizeof value);
  bool negative = T(0.5) == T(0) && value < T(0);
  if (negative) bits = 0 - (Bits)(long long)value;
  *seen = {true, negative, bits, threadIdx.x, threadIdx.y, threadIdx.z, warpSize};
}
}  // namespace uniprove

${macros}
__device__ void run_lane(uniprove::Seen *uniprove_seen, int uniprove_lane) {
${inputs}  {
$code
    if ($guard) uniprove::record(uniprove_seen + uniprove_lane, ($claim));
  }
}

__global__ void counterexample(uniprove::Seen *seen) {
  const unsigned block[] = {$block_idx}, threads[] = {$threads};
  if (blockIdx.x != block[0] || blockIdx.y != block[1] || blockIdx.z != block[2]) return;
  unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  for (int n = 0; n < $count; n++)
    if (thread == threads[n]) run_lane(seen, n);
}

static bool failed(${api}Error_t status) {
  if (status != ${api}Success) fprintf(stderr, "error: %s\n", ${api}GetErrorString(status));
  return status != ${api}Success;
}

int main() {
  const unsigned threads[] = {$threads};
  const char *predicted[] = {$predicted};
  uniprove::Seen seen[$count], *on_device;
  if (failed(${api}Malloc((void **)&on_device, sizeof seen)) || failed(${api}Memset(on_device, 0, sizeof seen))) return 2;
  counterexample<<<dim3($grid_dim), dim3($block_dim)>>>(on_device);
  if (failed(${api}GetLastError()) || failed(${api}Memcpy(seen, on_device, sizeof seen, ${api}MemcpyDeviceToHost))) return 2;
  bool differ = false;
  for (int n = 0; n < $count; n++) {
    if (!seen[n].ran) {
      printf("lane %u did not reach the claim\n", threads[n] % $wave);
      return 1;
    }
    if (seen[n].wave != $wave) {
      fprintf(stderr, "error: the waves here have %d lanes, not $wave\n", seen[n].wave);
      return 2;
    }
    printf("lane %u, threadIdx (%u, %u, %u): %s%llu (predicted: %s)\n", threads[n] % $wave, seen[n].x, seen[n].y,
           seen[n].z, seen[n].negative ? "-" : "", seen[n].bits, predicted[n]);
    differ = differ || seen[n].bits != seen[0].bits || seen[n].negative != seen[0].negative;
  }
  return differ ? 0 : 1;
}
