// The runtime's functions that take a kernel.
#pragma once

#include "graphs/types.h"
#include "launch.h"

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA,
      maxDynamicSharedSizeBytes, preferredShmemCarveout, clusterDimMustBeSet, requiredClusterWidth,
      requiredClusterHeight, requiredClusterDepth, clusterSchedulingPolicyPreference,
      nonPortableClusterSizeAllowed;
};

namespace cuwheel CUWHEEL_PRIVATE {

// Null for a function that is not a kernel.
inline Kernel* describe(Entry function) {
  Kernel* kernel = nullptr;
  Launch launch(1, 1);
  launch.query = &kernel;
  if (function.address) function.call(nullptr);
  return kernel;
}

inline cudaError_t launch(Entry kernel, dim3 blocks, dim3 threads, void** arguments,
                          size_t shared_bytes, cudaStream_t stream, bool cooperative,
                          Task* kept = nullptr) {
  if (!kernel.address) return status(cudaErrorInvalidDeviceFunction);
  if (const auto error = require(arguments || !kernel.parameter_count)) return error;
  if (auto* capture = kept ? nullptr : recorder(stream); capture && Entry(kernel.address).address) {
    auto node = blank_node(cudaGraphNodeTypeKernel);
    node.kernel = {const_cast<void*>(kernel.address),
                   blocks,
                   threads,
                   unsigned(shared_bytes),
                   arguments,
                   nullptr};
    return status(capture->add(stream, node, cooperative));
  }
  Launch launch(blocks, threads, shared_bytes, stream);
  launch.cooperative = cooperative;
  launch.kept = kept;
  kernel.call(arguments);
  return status(launch.result());
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaLaunchKernel(cuwheel::Entry kernel, dim3 blocks, dim3 threads,
                                    void** arguments, size_t shared_bytes = 0,
                                    cudaStream_t stream = nullptr) {
  return cuwheel::launch(kernel, blocks, threads, arguments, shared_bytes, stream, false);
}
inline cudaError_t cudaLaunchCooperativeKernel(cuwheel::Entry kernel, dim3 blocks, dim3 threads,
                                               void** arguments, size_t shared_bytes = 0,
                                               cudaStream_t stream = nullptr) {
  return cuwheel::launch(kernel, blocks, threads, arguments, shared_bytes, stream, true);
}

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, cuwheel::Entry kernel,
                                       void** arguments) {
  cudaError_t error = cuwheel::require(config && (config->attrs || !config->numAttrs));
  cuwheel::Attributes given;
  for (unsigned i = 0; !error && i < config->numAttrs; ++i) {
    error = given.set(config->attrs[i].id, &config->attrs[i].val);
  }
  if (error) return error;
  error = cuwheel::launch(kernel, config->gridDim, config->blockDim, arguments,
                          config->dynamicSmemBytes, config->stream,
                          given.get(cudaLaunchAttributeCooperative).cooperative);
  const cudaEvent_t events[] = {
      given.get(cudaLaunchAttributeProgrammaticEvent).programmaticEvent.event,
      given.get(cudaLaunchAttributeLaunchCompletionEvent).launchCompletionEvent.event};
  for (const cudaEvent_t event : events) {
    if (event && !error) error = cudaEventRecord(event, config->stream);
  }
  return error;
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return [&](Parameters... converted) {
    void* addresses[] = {__builtin_addressof(converted)..., nullptr};
    return cudaLaunchKernelExC(config, kernel, addresses);
  }(std::forward<Arguments>(arguments)...);
}

inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* out, cuwheel::Entry function) {
  const cuwheel::Kernel* kernel = cuwheel::describe(function);
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  cudaFuncAttributes all{};
  all.sharedSizeBytes = kernel->static_shared;
  all.maxThreadsPerBlock = int(kernel->max_threads);
  all.numRegs = 32;
  all.ptxVersion = all.binaryVersion = 70;
  all.maxDynamicSharedSizeBytes = int(kernel->dynamic_shared());
  all.preferredShmemCarveout = kernel->carveout;
  return cuwheel::answer(out, all);
}

inline cudaError_t cudaFuncSetAttribute(cuwheel::Entry function, cudaFuncAttribute attribute,
                                        int value) {
  cuwheel::Kernel* kernel = cuwheel::describe(function);
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    return cuwheel::answer(value >= -1 && value <= 100 ? &kernel->carveout : nullptr, value);
  }
  const bool fits = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
                    kernel->static_shared + value <= cuwheel::kMaxShared;
  return cuwheel::answer(fits ? &kernel->dynamic_limit : nullptr, value);
}

inline cudaError_t cudaFuncSetCacheConfig(cuwheel::Entry function, cudaFuncCache) {
  return cuwheel::require(function.address, cudaErrorInvalidDeviceFunction);
}
inline cudaError_t cudaFuncSetSharedMemConfig(cuwheel::Entry function, cudaSharedMemConfig) {
  return cuwheel::require(function.address, cudaErrorInvalidDeviceFunction);
}
