// The one device: what it says of itself, and its settings.
#pragma once

#include "launch.h"
#include "memory.h"

#define CUDART_VERSION 12000

struct cudaDeviceProp {
  char name[256] = "CPU (emulated CUDA)";
  int major = 7, minor = 0;
  size_t totalGlobalMem = cuwheel::total_memory(), totalConstMem = 64 << 10, memPitch = 0x7fffffff;
  size_t sharedMemPerBlock = cuwheel::kDefaultShared, sharedMemPerBlockOptin = cuwheel::kMaxShared;
  size_t sharedMemPerMultiprocessor = cuwheel::kMaxShared;
  int multiProcessorCount = int(cuwheel::cores()), maxBlocksPerMultiProcessor = 1;
  int warpSize = 32, maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 1024;
  int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {0x7fffffff, 65535, 65535};
  int regsPerBlock = 65536, regsPerMultiprocessor = 65536;
  int clockRate = 1000000, memoryClockRate = 1000000, memoryBusWidth = 64, l2CacheSize = 1 << 20;
  int unifiedAddressing = 1, managedMemory = 1, concurrentManagedAccess = 1;
  int pageableMemoryAccess = 1, canMapHostMemory = 1, memoryPoolsSupported = 1, integrated = 1;
  int concurrentKernels = 0, asyncEngineCount = 0, cooperativeLaunch = 0, computeMode = 0;
  int ECCEnabled = 0, kernelExecTimeoutEnabled = 0, pciBusID = 0, pciDeviceID = 0, pciDomainID = 0;
};

#define CUWHEEL_ATTRIBUTES(X)                                         \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                        \
  X(MaxBlockDimX, 2, maxThreadsDim[0])                                \
  X(MaxBlockDimY, 3, maxThreadsDim[1])                                \
  X(MaxBlockDimZ, 4, maxThreadsDim[2])                                \
  X(MaxGridDimX, 5, maxGridSize[0])                                   \
  X(MaxGridDimY, 6, maxGridSize[1])                                   \
  X(MaxGridDimZ, 7, maxGridSize[2])                                   \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                    \
  X(TotalConstantMemory, 9, totalConstMem)                            \
  X(WarpSize, 10, warpSize)                                           \
  X(MaxPitch, 11, memPitch)                                           \
  X(MaxRegistersPerBlock, 12, regsPerBlock)                           \
  X(ClockRate, 13, clockRate)                                         \
  X(MultiProcessorCount, 16, multiProcessorCount)                     \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                  \
  X(Integrated, 18, integrated)                                       \
  X(CanMapHostMemory, 19, canMapHostMemory)                           \
  X(ComputeMode, 20, computeMode)                                     \
  X(ConcurrentKernels, 31, concurrentKernels)                         \
  X(EccEnabled, 32, ECCEnabled)                                       \
  X(PciBusId, 33, pciBusID)                                           \
  X(PciDeviceId, 34, pciDeviceID)                                     \
  X(MemoryClockRate, 36, memoryClockRate)                             \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth)                         \
  X(L2CacheSize, 38, l2CacheSize)                                     \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)     \
  X(AsyncEngineCount, 40, asyncEngineCount)                           \
  X(UnifiedAddressing, 41, unifiedAddressing)                         \
  X(PciDomainId, 50, pciDomainID)                                     \
  X(ComputeCapabilityMajor, 75, major)                                \
  X(ComputeCapabilityMinor, 76, minor)                                \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)         \
  X(ManagedMemory, 83, managedMemory)                                 \
  X(PageableMemoryAccess, 88, pageableMemoryAccess)                   \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess)             \
  X(CooperativeLaunch, 95, cooperativeLaunch)                         \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)         \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)      \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported)

enum cudaDeviceAttr : int {
#define CUWHEEL_ATTRIBUTE(name, number, field) cudaDevAttr##name = number,
  CUWHEEL_ATTRIBUTES(CUWHEEL_ATTRIBUTE)
#undef CUWHEEL_ATTRIBUTE
};
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };

#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceMapHost 8

namespace cuwheel CUWHEEL_PRIVATE {

// They are remembered, and bind nothing.
inline size_t limits[] = {1024, 1 << 20, 8 << 20};

// Questions about the device are answered after a fault too.
template <class T, class Value>
cudaError_t tell(T* out, int device, Value value) {
  if (device || !out) return last_error = device ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
  *out = value;
  return cudaSuccess;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaGetDeviceCount(int* out) { return cuwheel::tell(out, 0, 1); }
inline cudaError_t cudaGetDevice(int* out) { return cuwheel::tell(out, 0, 0); }
inline cudaError_t cudaSetDevice(int device) { return cuwheel::tell(&device, device, 0); }
inline cudaError_t cudaRuntimeGetVersion(int* out) { return cuwheel::tell(out, 0, CUDART_VERSION); }
inline cudaError_t cudaDriverGetVersion(int* out) { return cudaRuntimeGetVersion(out); }
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int device) {
  return cuwheel::tell(out, device, cudaDeviceProp{});
}
inline cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr attribute, int device) {
  const cudaDeviceProp all;
#define CUWHEEL_ATTRIBUTE(name, number, field) \
  if (attribute == number) return cuwheel::tell(out, device, int(all.field));
  CUWHEEL_ATTRIBUTES(CUWHEEL_ATTRIBUTE)
#undef CUWHEEL_ATTRIBUTE
  return cuwheel::status(cudaErrorInvalidValue);
}

inline cudaError_t cudaDeviceCanAccessPeer(int* out, int device, int peer) {
  return cuwheel::tell(out, device | peer, 0);
}
inline cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
  return cuwheel::status(cudaErrorInvalidDevice);
}
inline cudaError_t cudaDeviceDisablePeerAccess(int) {
  return cuwheel::status(cudaErrorInvalidDevice);
}

inline cudaError_t cudaSetDeviceFlags(unsigned) { return cuwheel::status(); }
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cuwheel::status(); }
inline cudaError_t cudaDeviceGetLimit(size_t* out, cudaLimit limit) {
  return cuwheel::answer(out, cuwheel::limits[limit]);
}
inline cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return cuwheel::answer(&cuwheel::limits[limit], value);
}

inline cudaError_t cudaDeviceSynchronize() {
  fflush(stdout);  // What kernels have printed is due now.
  return cuwheel::status();
}
inline cudaError_t cudaDeviceReset() {
  new (&cuwheel::sticky) cuwheel::Fault;
  return cuwheel::last_error = cudaSuccess;
}
