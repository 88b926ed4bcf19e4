// What the rewriter's output calls, and the runtime's functions that take a kernel.
//
// `kernel<<<...>>>(...)` becomes `(Launch(...), kernel(...))`, an ordinary call, so C++ deduces and
// converts the arguments. The kernel's body becomes a lambda, which it hands to `run`.
#pragma once

#include <type_traits>
#include <utility>

#include "kernel.h"
#include "loops.h"
#include "pool.h"
#include "streams.h"
#include "variables.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class Reference>
Reference dynamic_shared() {
  void* memory = Block::own().dynamic_shared;
  return *static_cast<std::remove_reference_t<Reference>*>(memory);
}

template <class... Others>
constexpr unsigned bounds(unsigned threads = kMaxThreads, Others...) {
  return threads;
}

class Launch {
 public:
  // Set these to hear of a failure privately, or to learn of the kernel without running it.
  Fault* fault = &sticky;
  Kernel** query = nullptr;
  bool cooperative = false;

  Launch(dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t = nullptr)
      : blocks_(blocks), threads_(threads), shared_bytes_(shared_bytes), outer_(pending) {
    pending = this;
  }
  Launch(const Launch&) = delete;
  ~Launch() {
    if (pending == this) pending = outer_;
  }

  cudaError_t result() const { return result_; }

  CUWHEEL_OUTLINE static void start(Kernel& kernel, const void* body,
                                    void (*run_threads)(const void*, Block&), Site site) {
    if (running) running->fail(cudaErrorNotSupported, site, "a kernel cannot launch this kernel");
    if (!pending) return void(status(cudaErrorMissingConfiguration));
    Launch& launch = *pending;
    pending = launch.outer_;
    if (launch.query) return void(*launch.query = &kernel);
    if (launch.fault->code || launch.refused(kernel)) return;
    const dim3 blocks = launch.blocks_;
    const uint64_t count = uint64_t(blocks.x) * blocks.y * blocks.z;
    Fault fault;
    Grid grid{blocks, launch.threads_, launch.shared_bytes_, body, run_threads, count, 1, fault};
    grid.cooperative = launch.cooperative;
    Pool::run(grid);
    if (!fault.code) return;
    launch.fault->set(fault.code, fault.text);
    // Much code checks no status, and would go on with half a result.
    if (launch.fault == &sticky) fprintf(stderr, "emulated CUDA: %s\n", fault.text);
  }

 private:
  static bool within(dim3 size, dim3 most) {
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
  }

  bool refused(const Kernel& kernel) {
    const unsigned threads = threads_.x * threads_.y * threads_.z;
    if (!within(blocks_, {0x7fffffff, 65535, 65535})) {
      return refuse(cudaErrorInvalidConfiguration,
                    "a grid is from 1 to (2147483647, 65535, 65535) blocks");
    }
    if (!within(threads_, {kMaxThreads, kMaxThreads, 64}) || threads > kMaxThreads) {
      return refuse(cudaErrorInvalidConfiguration,
                    "a block has from 1 to 1024 threads, and at most 64 along z");
    }
    if (threads > kernel.max_threads) {
      return refuse(cudaErrorInvalidValue, "the block exceeds the kernel's __launch_bounds__");
    }
    if (cooperative && uint64_t(blocks_.x) * blocks_.y * blocks_.z > kMaxResident) {
      return refuse(cudaErrorCooperativeLaunchTooLarge, "too many blocks to run at once");
    }
    // A library's caller has no way to raise the limit.
    const size_t most = fault == &sticky ? kernel.dynamic_shared() : kMaxShared;
    if (shared_bytes_ > most || shared_bytes_ + kernel.static_shared > kMaxShared) {
      return refuse(cudaErrorInvalidValue, "a block has at most 227 KiB of shared memory");
    }
    return false;
  }

  bool refuse(cudaError_t error, const char* why) {
    result_ = error;
    fault == &sticky ? void(status(error)) : fault->set(error, why);
    return true;
  }

  // Launches nest where the arguments of one call a function that makes another.
  static inline thread_local Launch* pending = nullptr;
  dim3 blocks_, threads_;
  size_t shared_bytes_;
  Launch* outer_;
  cudaError_t result_ = cudaSuccess;
};

template <class Tag, unsigned MaxThreads, bool Elementwise, class Body>
void run(Site site, const Body& body) {
  if constexpr (std::is_trivially_copy_constructible_v<Body>) {
    static Kernel& kernel = (kernel_of<Tag>.max_threads = MaxThreads, kernel_of<Tag>);
    Launch::start(kernel, &body, best_loop<Body, Elementwise>(), site);
  } else {
    // A GPU's threads get the bytes of the parameters, and run no constructor or destructor.
    run<Tag, MaxThreads, false>(site, [bytes = Argument<Body>(&body)](auto... built_ins) mutable {
      bytes.get()(built_ins...);
    });
  }
}

// Null for a function that is not a kernel.
inline Kernel* describe(Entry function) {
  Kernel* kernel = nullptr;
  Launch launch(1, 1);
  launch.query = &kernel;
  if (function.address) function.call(nullptr);
  return kernel;
}

inline cudaError_t launch(Entry kernel, dim3 blocks, dim3 threads, void** arguments,
                          size_t shared_bytes, cudaStream_t stream, bool cooperative) {
  if (!kernel.address) return status(cudaErrorInvalidDeviceFunction);
  if (const auto error = require(arguments || !kernel.parameter_count)) return error;
  Launch launch(blocks, threads, shared_bytes, stream);
  launch.cooperative = cooperative;
  kernel.call(arguments);
  return status(launch.result());
}

}  // namespace cuwheel CUWHEEL_PRIVATE

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9,
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual,
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100,
};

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

inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* out, cuwheel::Entry function) {
  const cuwheel::Kernel* kernel = cuwheel::describe(function);
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  return cuwheel::answer(
      out, cudaFuncAttributes{kernel->static_shared, 0, 0, int(kernel->max_threads), 32, 70, 70,
                              int(kernel->dynamic_shared())});
}

inline cudaError_t cudaFuncSetAttribute(cuwheel::Entry function, cudaFuncAttribute attribute,
                                        int value) {
  cuwheel::Kernel* kernel = cuwheel::describe(function);
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cuwheel::status();
  const bool fits = value >= 0 && kernel->static_shared + value <= cuwheel::kMaxShared;
  if (fits) kernel->dynamic_limit = value;
  return cuwheel::require(fits);
}

inline cudaError_t cudaFuncSetCacheConfig(cuwheel::Entry function, cudaFuncCache) {
  return cuwheel::require(function.address, cudaErrorInvalidDeviceFunction);
}

// A core is a multiprocessor, and holds one block.
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                 cuwheel::Entry function,
                                                                 int threads, size_t shared_bytes) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  if (threads <= 0) return cuwheel::status(cudaErrorInvalidValue);
  return cuwheel::answer(blocks, threads <= limits.maxThreadsPerBlock &&
                                     shared_bytes <= size_t(limits.maxDynamicSharedSizeBytes));
}

inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                      cuwheel::Entry function, size_t = 0,
                                                      int most = 0) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  const int allowed = limits.maxThreadsPerBlock;
  if (const auto error = cuwheel::answer(blocks, int(cuwheel::cores()))) return error;
  return cuwheel::answer(threads, most > 0 && most < allowed ? most : allowed);
}
