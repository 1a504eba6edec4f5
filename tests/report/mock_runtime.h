// Just enough of HIP and CUDA to compile a reproducer and, as plain C++, to run its last block on the host.
#include <stddef.h>

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#if defined(__HIP__) || defined(__CUDA__)
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
extern __device__ dim3 threadIdx, blockIdx, blockDim, gridDim;
extern __device__ int warpSize;
__device__ inline void *memcpy(void *to, const void *from, size_t n) { return __builtin_memcpy(to, from, n); }
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, void * = nullptr);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, size_t, void *);
#else
#define __device__
#define __global__
static dim3 threadIdx, blockIdx, blockDim, gridDim;
static int warpSize = WAVE;
#define LAUNCH(grid, block) \
  gridDim = grid, blockDim = block, blockIdx = dim3(gridDim.x - 1, gridDim.y - 1, gridDim.z - 1); \
  for (threadIdx.z = 0; threadIdx.z < blockDim.z; threadIdx.z++) \
    for (threadIdx.y = 0; threadIdx.y < blockDim.y; threadIdx.y++) \
      for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++)
#endif

#define RUNTIME(api) \
  enum api##Error_t { api##Success }; \
  enum api##MemcpyKind { api##MemcpyDeviceToHost }; \
  inline const char *api##GetErrorString(api##Error_t) { return ""; } \
  inline api##Error_t api##GetLastError() { return api##Success; } \
  inline api##Error_t api##Malloc(void **p, size_t n) { return *p = __builtin_malloc(n), api##Success; } \
  inline api##Error_t api##Memset(void *p, int c, size_t n) { return __builtin_memset(p, c, n), api##Success; } \
  inline api##Error_t api##Memcpy(void *to, void *from, size_t n, api##MemcpyKind) { \
    return __builtin_memcpy(to, from, n), api##Success; \
  }
