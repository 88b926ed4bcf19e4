// What the rewriter's output calls, and the runtime's functions that take a kernel.
//
// `kernel<<<...>>>(...)` becomes `(Launch(...), kernel(...))`, an ordinary call, so C++ deduces and
// converts the arguments. The kernel's body becomes a lambda, which it hands to `run`.
#pragma once

#include <type_traits>
#include <utility>

#include "loops.h"
#include "pool.h"
#include "streams.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Kernel {
  size_t static_shared = 0;
  size_t dynamic_limit = SIZE_MAX;  // Until it is set, what the static part leaves of the default.
  unsigned max_threads = kMaxThreads;

  size_t dynamic_shared() const {
    if (dynamic_limit != SIZE_MAX) return dynamic_limit;
    return static_shared < kDefaultShared ? kDefaultShared - static_shared : 0;
  }
};

// `Tag` is a type local to the kernel.
template <class Tag>
CUWHEEL_PRIVATE inline Kernel kernel_of;

// Naming this counts a __shared__ declaration, whose variables are the members of `Layout`.
template <class Tag, class Layout>
CUWHEEL_PRIVATE inline const size_t counted = kernel_of<Tag>.static_shared += sizeof(Layout);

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

// A copy of the bytes, which need not be aligned.
template <class T>
struct Argument {
  alignas(T) unsigned char bytes[sizeof(T)] = {};
  explicit Argument(const void* from) {
    if (from) memcpy(bytes, from, sizeof bytes);
  }
  T& get() { return *std::launder(reinterpret_cast<T*>(bytes)); }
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

// With no arguments, it passes zeros.
template <class... Parameters, size_t... I>
void call(void (*kernel)(Parameters...), [[maybe_unused]] void** arguments,
          std::index_sequence<I...>) {
  kernel(Argument<Parameters>(arguments ? arguments[I] : nullptr).get()...);
}

template <class... Parameters>
void call(void (*kernel)(Parameters...), void** arguments) {
  call(kernel, arguments, std::index_sequence_for<Parameters...>());
}

// Null for a function that is not a kernel.
template <class... Parameters>
Kernel* describe(void (*function)(Parameters...)) {
  Kernel* kernel = nullptr;
  Launch launch(1, 1);
  launch.query = &kernel;
  if (function) call(function, nullptr);
  return kernel;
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

template <class... P>
cudaError_t cudaLaunchKernel(void (*kernel)(P...), dim3 blocks, dim3 threads, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  if (const auto error = cuwheel::require(arguments || !sizeof...(P))) return error;
  cuwheel::Launch launch(blocks, threads, shared_bytes, stream);
  cuwheel::call(kernel, arguments);
  return cuwheel::status(launch.result());
}

template <class... P>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* out, void (*function)(P...)) {
  const cuwheel::Kernel* kernel = cuwheel::describe(function);
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  return cuwheel::answer(
      out, cudaFuncAttributes{kernel->static_shared, 0, 0, int(kernel->max_threads), 32, 70, 70,
                              int(kernel->dynamic_shared())});
}

template <class... P>
cudaError_t cudaFuncSetAttribute(void (*function)(P...), cudaFuncAttribute attribute, int value) {
  cuwheel::Kernel* kernel = cuwheel::describe(function);
  if (!kernel) return cuwheel::status(cudaErrorInvalidDeviceFunction);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cuwheel::status();
  const bool fits = value >= 0 && kernel->static_shared + value <= cuwheel::kMaxShared;
  if (fits) kernel->dynamic_limit = value;
  return cuwheel::require(fits);
}

template <class... P>
cudaError_t cudaFuncSetCacheConfig(void (*function)(P...), cudaFuncCache) {
  return cuwheel::require(function, cudaErrorInvalidDeviceFunction);
}

// A core is a multiprocessor, and holds one block.
template <class... P>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void (*function)(P...),
                                                          int threads, size_t shared_bytes) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  if (threads <= 0) return cuwheel::status(cudaErrorInvalidValue);
  return cuwheel::answer(blocks, threads <= limits.maxThreadsPerBlock &&
                                     shared_bytes <= size_t(limits.maxDynamicSharedSizeBytes));
}

template <class... P>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, void (*function)(P...),
                                               size_t = 0, int most = 0) {
  cudaFuncAttributes limits{};
  if (const auto error = cudaFuncGetAttributes(&limits, function)) return error;
  const int allowed = limits.maxThreadsPerBlock;
  if (const auto error = cuwheel::answer(blocks, int(cuwheel::cores()))) return error;
  return cuwheel::answer(threads, most > 0 && most < allowed ? most : allowed);
}
