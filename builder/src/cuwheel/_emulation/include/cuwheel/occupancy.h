// Occupancy. A core is a multiprocessor, and holds one block.
#pragma once

#include "kernel_calls.h"

inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, cuwheel::Entry function, int threads, size_t shared_bytes, unsigned flags) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  if (const auto error =
          cuwheel::require(threads > 0 && flags <= cudaOccupancyDisableCachingOverride))
    return error;
  return cuwheel::answer(blocks, threads <= limits.maxThreadsPerBlock &&
                                     shared_bytes <= size_t(limits.maxDynamicSharedSizeBytes));
}
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                 cuwheel::Entry function,
                                                                 int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                                shared_bytes, 0);
}

inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* out, cuwheel::Entry function,
                                                             int blocks, int threads) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  const bool fits = blocks == 1 && threads > 0 && threads <= limits.maxThreadsPerBlock;
  return cuwheel::answer(fits ? out : nullptr, limits.maxDynamicSharedSizeBytes);
}

template <class SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* blocks, int* threads,
                                                                    cuwheel::Entry function,
                                                                    SharedBytes shared_bytes,
                                                                    int most = 0,
                                                                    unsigned flags = 0) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  if (const auto error = cuwheel::require(blocks && threads && most >= 0 &&
                                          flags <= cudaOccupancyDisableCachingOverride))
    return error;
  int size = most && most < limits.maxThreadsPerBlock ? most : limits.maxThreadsPerBlock;
  while (size && size_t(shared_bytes(size)) > size_t(limits.maxDynamicSharedSizeBytes)) {
    size = (size - 1) / warpSize * warpSize;
  }
  *threads = size;
  return cuwheel::answer(blocks, size ? int(cuwheel::cores()) : 0);
}
template <class SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* blocks, int* threads,
                                                           cuwheel::Entry function,
                                                           SharedBytes shared_bytes, int most = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(blocks, threads, function,
                                                                 shared_bytes, most);
}
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads,
                                                               cuwheel::Entry function,
                                                               size_t shared_bytes = 0,
                                                               int most = 0, unsigned flags = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
      blocks, threads, function, [=](int) { return shared_bytes; }, most, flags);
}
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                      cuwheel::Entry function,
                                                      size_t shared_bytes = 0, int most = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(blocks, threads, function, shared_bytes, most);
}
