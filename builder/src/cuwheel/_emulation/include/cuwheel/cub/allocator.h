// CUB's allocator, which here has no need of a cache, and its report of errors.
#pragma once

#include "types.h"

namespace cub {

inline cudaError_t Debug(cudaError_t error, [[maybe_unused]] const char* file,
                         [[maybe_unused]] int line) {
  cudaGetLastError();
#ifdef CUB_STDERR
  if (error)
    fprintf(stderr, "%s:%d: CUDA error %d: %s\n", file, line, error, cudaGetErrorString(error));
#endif
  return error;
}

#ifndef CubDebug
#define CubDebug(call) ::cub::Debug((cudaError_t)(call), __FILE__, __LINE__)
#endif
#ifndef CubDebugExit
#define CubDebugExit(call) \
  if (CubDebug(call)) {    \
    exit(1);               \
  }
#endif

struct CachingDeviceAllocator {
  static constexpr unsigned INVALID_BIN = ~0u;
  static constexpr size_t INVALID_SIZE = ~size_t(0);

  CachingDeviceAllocator(bool = false, bool = false) {}
  CachingDeviceAllocator(unsigned, unsigned = 1, unsigned = INVALID_BIN, size_t = INVALID_SIZE,
                         bool = false, bool = false) {}

  // The real one rounds up, so it never gives null.
  cudaError_t DeviceAllocate(void** pointer, size_t bytes, cudaStream_t = nullptr) {
    return cudaMalloc(pointer, bytes ? bytes : 1);
  }
  cudaError_t DeviceAllocate(int device, void** pointer, size_t bytes, cudaStream_t = nullptr) {
    return device > 0 ? cudaErrorInvalidDevice : DeviceAllocate(pointer, bytes);
  }
  cudaError_t DeviceFree(void* pointer) { return cudaFree(pointer); }
  cudaError_t DeviceFree(int, void* pointer) { return cudaFree(pointer); }
  cudaError_t SetMaxCachedBytes(size_t) { return cudaSuccess; }
  cudaError_t FreeAllCached() { return cudaSuccess; }
};

}  // namespace cub
