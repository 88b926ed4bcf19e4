// What the device says of itself, in the names of CUDA 12 and 13.
#pragma once

#include <limits.h>
#include <stddef.h>

typedef struct CUuuid_st {
  char bytes[16];
} cudaUUID_t;

struct cudaDeviceProp {
  char name[256], luid[8];
  cudaUUID_t uuid;
  size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment,
      surfaceAlignment, texturePitchAlignment, sharedMemPerMultiprocessor, sharedMemPerBlockOptin,
      reservedSharedMemPerBlock;
  unsigned luidDeviceNodeMask, gpuDirectRDMAFlushWritesOptions, memoryPoolSupportedHandleTypes,
      gpuPciDeviceID, gpuPciSubsystemID;
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture2DLayered[3],
      maxTexture1DLayered[2], maxTexture2DGather[2], maxTexture3DAlt[3], maxTextureCubemap,
      maxTextureCubemapLayered[2], maxTexture1DLinear, maxTexture2DLinear[3], maxTexture2DMipmap[2],
      maxTexture1DMipmap;
  int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2],
      maxSurface2DLayered[3], maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], warpSize, regsPerBlock, clockRate,
      deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory,
      computeMode, concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, tccDriver, memoryClockRate,
      memoryBusWidth, l2CacheSize, maxThreadsPerMultiProcessor, asyncEngineCount, unifiedAddressing,
      pciDomainID, major, minor, streamPrioritiesSupported, globalL1CacheSupported,
      localL1CacheSupported, regsPerMultiprocessor, managedMemory, isMultiGpuBoard,
      multiGpuBoardGroupID, hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio,
      pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported,
      canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch,
      hostRegisterSupported, pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost,
      maxBlocksPerMultiProcessor, persistingL2CacheMaxSize, accessPolicyMaxWindowSize,
      sparseCudaArraySupported, hostRegisterReadOnlySupported, timelineSemaphoreInteropSupported,
      memoryPoolsSupported, gpuDirectRDMASupported, gpuDirectRDMAWritesOrdering, clusterLaunch,
      deferredMappingCudaArraySupported, ipcEventSupported, deviceNumaConfig, deviceNumaId,
      mpsEnabled, hostNumaId, hostNumaMultinodeIpcSupported, unifiedFunctionPointers;
};

#ifdef __cplusplus

#include "pool.h"

// An attribute, its number, its field and its value.
#define CUWHEEL_ATTRIBUTES(X)                                                               \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock, kMaxThreads)                                 \
  X(MaxBlockDimX, 2, maxThreadsDim[0], kMaxThreads)                                         \
  X(MaxBlockDimY, 3, maxThreadsDim[1], kMaxThreads)                                         \
  X(MaxBlockDimZ, 4, maxThreadsDim[2], 64)                                                  \
  X(MaxGridDimX, 5, maxGridSize[0], INT_MAX)                                                \
  X(MaxGridDimY, 6, maxGridSize[1], 65535)                                                  \
  X(MaxGridDimZ, 7, maxGridSize[2], 65535)                                                  \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock, kDefaultShared)                          \
  X(TotalConstantMemory, 9, totalConstMem, 64 << 10)                                        \
  X(WarpSize, 10, warpSize, 32)                                                             \
  X(MaxPitch, 11, memPitch, INT_MAX)                                                        \
  X(MaxRegistersPerBlock, 12, regsPerBlock, 65536)                                          \
  X(ClockRate, 13, clockRate, 1000000)                                                      \
  X(TextureAlignment, 14, textureAlignment, 512)                                            \
  X(GpuOverlap, 15, deviceOverlap, 1)                                                       \
  X(MultiProcessorCount, 16, multiProcessorCount, cores())                                  \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled, 0)                                     \
  X(Integrated, 18, integrated, 1)                                                          \
  X(CanMapHostMemory, 19, canMapHostMemory, 1)                                              \
  X(ComputeMode, 20, computeMode, 0)                                                        \
  X(MaxTexture1DWidth, 21, maxTexture1D, 131072)                                            \
  X(MaxTexture2DWidth, 22, maxTexture2D[0], 131072)                                         \
  X(MaxTexture2DHeight, 23, maxTexture2D[1], 65536)                                         \
  X(MaxTexture3DWidth, 24, maxTexture3D[0], 16384)                                          \
  X(MaxTexture3DHeight, 25, maxTexture3D[1], 16384)                                         \
  X(MaxTexture3DDepth, 26, maxTexture3D[2], 16384)                                          \
  X(MaxTexture2DLayeredWidth, 27, maxTexture2DLayered[0], 32768)                            \
  X(MaxTexture2DLayeredHeight, 28, maxTexture2DLayered[1], 32768)                           \
  X(MaxTexture2DLayeredLayers, 29, maxTexture2DLayered[2], 2048)                            \
  X(SurfaceAlignment, 30, surfaceAlignment, 512)                                            \
  X(ConcurrentKernels, 31, concurrentKernels, 0)                                            \
  X(EccEnabled, 32, ECCEnabled, 0)                                                          \
  X(PciBusId, 33, pciBusID, 0)                                                              \
  X(PciDeviceId, 34, pciDeviceID, 0)                                                        \
  X(TccDriver, 35, tccDriver, 0)                                                            \
  X(MemoryClockRate, 36, memoryClockRate, 1000000)                                          \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth, 64)                                           \
  X(L2CacheSize, 38, l2CacheSize, 1 << 20)                                                  \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor, kMaxThreads)              \
  X(AsyncEngineCount, 40, asyncEngineCount, 0)                                              \
  X(UnifiedAddressing, 41, unifiedAddressing, 1)                                            \
  X(MaxTexture1DLayeredWidth, 42, maxTexture1DLayered[0], 32768)                            \
  X(MaxTexture1DLayeredLayers, 43, maxTexture1DLayered[1], 2048)                            \
  X(MaxTexture2DGatherWidth, 45, maxTexture2DGather[0], 32768)                              \
  X(MaxTexture2DGatherHeight, 46, maxTexture2DGather[1], 32768)                             \
  X(MaxTexture3DWidthAlt, 47, maxTexture3DAlt[0], 8192)                                     \
  X(MaxTexture3DHeightAlt, 48, maxTexture3DAlt[1], 8192)                                    \
  X(MaxTexture3DDepthAlt, 49, maxTexture3DAlt[2], 32768)                                    \
  X(PciDomainId, 50, pciDomainID, 0)                                                        \
  X(TexturePitchAlignment, 51, texturePitchAlignment, 32)                                   \
  X(MaxTextureCubemapWidth, 52, maxTextureCubemap, 32768)                                   \
  X(MaxTextureCubemapLayeredWidth, 53, maxTextureCubemapLayered[0], 32768)                  \
  X(MaxTextureCubemapLayeredLayers, 54, maxTextureCubemapLayered[1], 2046)                  \
  X(MaxSurface1DWidth, 55, maxSurface1D, 32768)                                             \
  X(MaxSurface2DWidth, 56, maxSurface2D[0], 131072)                                         \
  X(MaxSurface2DHeight, 57, maxSurface2D[1], 65536)                                         \
  X(MaxSurface3DWidth, 58, maxSurface3D[0], 16384)                                          \
  X(MaxSurface3DHeight, 59, maxSurface3D[1], 16384)                                         \
  X(MaxSurface3DDepth, 60, maxSurface3D[2], 16384)                                          \
  X(MaxSurface1DLayeredWidth, 61, maxSurface1DLayered[0], 32768)                            \
  X(MaxSurface1DLayeredLayers, 62, maxSurface1DLayered[1], 2048)                            \
  X(MaxSurface2DLayeredWidth, 63, maxSurface2DLayered[0], 32768)                            \
  X(MaxSurface2DLayeredHeight, 64, maxSurface2DLayered[1], 32768)                           \
  X(MaxSurface2DLayeredLayers, 65, maxSurface2DLayered[2], 2048)                            \
  X(MaxSurfaceCubemapWidth, 66, maxSurfaceCubemap, 32768)                                   \
  X(MaxSurfaceCubemapLayeredWidth, 67, maxSurfaceCubemapLayered[0], 32768)                  \
  X(MaxSurfaceCubemapLayeredLayers, 68, maxSurfaceCubemapLayered[1], 2046)                  \
  X(MaxTexture1DLinearWidth, 69, maxTexture1DLinear, 1 << 28)                               \
  X(MaxTexture2DLinearWidth, 70, maxTexture2DLinear[0], 131072)                             \
  X(MaxTexture2DLinearHeight, 71, maxTexture2DLinear[1], 65000)                             \
  X(MaxTexture2DLinearPitch, 72, maxTexture2DLinear[2], 2097120)                            \
  X(MaxTexture2DMipmappedWidth, 73, maxTexture2DMipmap[0], 32768)                           \
  X(MaxTexture2DMipmappedHeight, 74, maxTexture2DMipmap[1], 32768)                          \
  X(ComputeCapabilityMajor, 75, major, 7)                                                   \
  X(ComputeCapabilityMinor, 76, minor, 0)                                                   \
  X(MaxTexture1DMipmappedWidth, 77, maxTexture1DMipmap, 32768)                              \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported, 1)                            \
  X(GlobalL1CacheSupported, 79, globalL1CacheSupported, 1)                                  \
  X(LocalL1CacheSupported, 80, localL1CacheSupported, 1)                                    \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor, kMaxShared)           \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor, 65536)                        \
  X(ManagedMemory, 83, managedMemory, 1)                                                    \
  X(IsMultiGpuBoard, 84, isMultiGpuBoard, 0)                                                \
  X(MultiGpuBoardGroupID, 85, multiGpuBoardGroupID, 0)                                      \
  X(HostNativeAtomicSupported, 86, hostNativeAtomicSupported, 1)                            \
  X(SingleToDoublePrecisionPerfRatio, 87, singleToDoublePrecisionPerfRatio, 2)              \
  X(PageableMemoryAccess, 88, pageableMemoryAccess, 1)                                      \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess, 1)                                \
  X(ComputePreemptionSupported, 90, computePreemptionSupported, 0)                          \
  X(CanUseHostPointerForRegisteredMem, 91, canUseHostPointerForRegisteredMem, 1)            \
  X(CooperativeLaunch, 95, cooperativeLaunch, 1)                                            \
  X(CooperativeMultiDeviceLaunch, 96, cooperativeMultiDeviceLaunch, 0)                      \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin, kMaxShared)                   \
  X(HostRegisterSupported, 99, hostRegisterSupported, 1)                                    \
  X(PageableMemoryAccessUsesHostPageTables, 100, pageableMemoryAccessUsesHostPageTables, 1) \
  X(DirectManagedMemAccessFromHost, 101, directManagedMemAccessFromHost, 1)                 \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor, 1)                         \
  X(MaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize, 0)                             \
  X(MaxAccessPolicyWindowSize, 109, accessPolicyMaxWindowSize, 0)                           \
  X(ReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock, 0)                        \
  X(SparseCudaArraySupported, 112, sparseCudaArraySupported, 0)                             \
  X(HostRegisterReadOnlySupported, 113, hostRegisterReadOnlySupported, 1)                   \
  X(TimelineSemaphoreInteropSupported, 114, timelineSemaphoreInteropSupported, 0)           \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported, 1)                                     \
  X(GPUDirectRDMASupported, 116, gpuDirectRDMASupported, 0)                                 \
  X(GPUDirectRDMAFlushWritesOptions, 117, gpuDirectRDMAFlushWritesOptions, 0)               \
  X(GPUDirectRDMAWritesOrdering, 118, gpuDirectRDMAWritesOrdering, 0)                       \
  X(MemoryPoolSupportedHandleTypes, 119, memoryPoolSupportedHandleTypes, 0)                 \
  X(ClusterLaunch, 120, clusterLaunch, 0)                                                   \
  X(DeferredMappingCudaArraySupported, 121, deferredMappingCudaArraySupported, 0)           \
  X(IpcEventSupport, 125, ipcEventSupported, 0)                                             \
  X(NumaConfig, 130, deviceNumaConfig, 0)                                                   \
  X(NumaId, 131, deviceNumaId, -1)                                                          \
  X(MpsEnabled, 133, mpsEnabled, 0)                                                         \
  X(HostNumaId, 134, hostNumaId, -1)                                                        \
  X(GpuPciDeviceId, 139, gpuPciDeviceID, 0)                                                 \
  X(GpuPciSubsystemId, 140, gpuPciSubsystemID, 0)                                           \
  X(HostNumaMultinodeIpcSupported, 143, hostNumaMultinodeIpcSupported, 0)

enum cudaDeviceAttr : int {
#define CUWHEEL_ATTRIBUTE(name, number, field, value) cudaDevAttr##name = number,
  CUWHEEL_ATTRIBUTES(CUWHEEL_ATTRIBUTE)
#undef CUWHEEL_ATTRIBUTE
  // These have no field, and are 0.
  cudaDevAttrCanFlushRemoteWrites = 98,
  cudaDevAttrMaxTimelineSemaphoreInteropSupported = 114,
  cudaDevAttrMemSyncDomainCount = 126,
  cudaDevAttrD3D12CigSupported = 135,
  cudaDevAttrVulkanCigSupported = 138,
  cudaDevAttrHostNumaMemoryPoolsSupported = 142,
  cudaDevAttrHostMemoryPoolsSupported = 144,
  cudaDevAttrOnlyPartialHostNativeAtomicSupported = 147,
  cudaDevAttrMax = 148,
};

namespace cuwheel CUWHEEL_PRIVATE {

inline cudaDeviceProp properties() {
  cudaDeviceProp all{};
  strcpy(all.name, "CPU (emulated CUDA)");
  all.totalGlobalMem = total_memory();
#define CUWHEEL_ATTRIBUTE(name, number, field, value) all.field = value;
  CUWHEEL_ATTRIBUTES(CUWHEEL_ATTRIBUTE)
#undef CUWHEEL_ATTRIBUTE
  return all;
}

inline int attribute(cudaDeviceAttr which) {
  switch (which) {
#define CUWHEEL_ATTRIBUTE(name, number, field, value) \
  case number:                                        \
    return value;
    CUWHEEL_ATTRIBUTES(CUWHEEL_ATTRIBUTE)
#undef CUWHEEL_ATTRIBUTE
    default:
      return 0;
  }
}

}  // namespace cuwheel CUWHEEL_PRIVATE

#endif
