// What the rewriter's output calls.
//
// `kernel<<<...>>>(...)` becomes `(Launch(...), kernel(...))`, an ordinary call, so C++ deduces and
// converts the arguments. The kernel's body becomes a lambda, which it hands to `run`.
#pragma once

#include <type_traits>
#include <utility>

#include "kernel.h"
#include "phases.h"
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

// A launch that has been accepted, but for the kernel's body.
struct Plan {
  dim3 blocks, threads;
  size_t shared_bytes;
  void (*run_threads)(const void*, Block&);
  bool cooperative;
  Fault* report;

  void run(const void* body) const {
    const Working working;
    Fault fault;
    Offspring offspring(report);
    const uint64_t count = uint64_t(blocks.x) * blocks.y * blocks.z;
    Grid grid{blocks, threads, shared_bytes, body, run_threads, count, 1, fault};
    grid.cooperative = cooperative;
    grid.standalone = report != &sticky;
    grid.offspring = &offspring;
    // This thread runs blocks too, and their errors are not the host's.
    const cudaError_t host_error = std::exchange(last_error, cudaSuccess);
    Pool::run(grid);
    if (fault.code) {
      report->set(fault.code, fault.text);
      // Much code checks no status, and would go on with half a result.
      if (report == &sticky) fprintf(stderr, "emulated CUDA: %s\n", fault.text);
    }
    offspring.run();
    last_error = host_error;
  }
};

struct KeptLaunch final : Job {
  Plan plan;
  void* body;

  KeptLaunch(Plan accepted, void* copy) : plan(accepted), body(copy) {}
  ~KeptLaunch() override { free_aligned(body); }
  cudaError_t run() override { return plan.run(body), cudaSuccess; }
};

class Launch {
 public:
  // Set these to hear of a failure privately, to learn of the kernel without running it, or to
  // run it later.
  Fault* fault = &sticky;
  Kernel** query = nullptr;
  Task* kept = nullptr;
  bool cooperative = false;

  Launch(dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t stream = nullptr)
      : blocks_(blocks), threads_(threads), shared_bytes_(shared_bytes), stream_(stream) {}
  Launch(const Launch&) = delete;
  ~Launch() {
    if (pending() == this) pending() = outer_;
  }

  cudaError_t result() const { return result_; }

  CUWHEEL_OUTLINE static void start(Kernel& kernel, const void* body, size_t body_bytes,
                                    void (*run_threads)(const void*, Block&)) {
    if (!pending()) return void(status(cudaErrorMissingConfiguration));
    Launch& launch = *std::exchange(pending(), pending()->outer_);
    if (launch.query) return void(*launch.query = &kernel);
    if (launch.fault->code || launch.refused(kernel)) return;
    const Plan plan{
        launch.blocks_,       launch.threads_,
        launch.shared_bytes_, run_threads,
        launch.cooperative,   running ? running->grid().offspring->report : launch.fault};
    if (!launch.kept && !is_deferred(launch.stream_)) return plan.run(body);
    const Task later(new KeptLaunch(plan, duplicate(body, body_bytes)));
    if (launch.kept) return void(*launch.kept = later);
    launch.result_ = defer(launch.stream_, later);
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

  // Launches nest where the arguments of one call a function that makes another. A kernel's thread
  // may also lose its turn among the arguments, so each has a list of its own.
  static Launch*& pending() {
    static thread_local Launch* on_host = nullptr;
    static thread_local Launch* on_device[kMaxThreads] = {};
    if (!running) return on_host;
    return on_device[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
  }

  dim3 blocks_, threads_;
  size_t shared_bytes_;
  cudaStream_t stream_;
  Launch* outer_ = std::exchange(pending(), this);
  cudaError_t result_ = cudaSuccess;
};

template <class Tag, unsigned MaxThreads, bool Elementwise, class Body>
void run(const Body& body) {
  if constexpr (std::is_trivially_copy_constructible_v<Body>) {
    static Kernel& kernel = (kernel_of<Tag>.max_threads = MaxThreads, kernel_of<Tag>);
    Launch::start(kernel, &body, sizeof body, best_loop<Body, Elementwise>());
  } else {
    // A GPU's threads get the bytes of the parameters, and run no constructor or destructor.
    run<Tag, MaxThreads, false>(
        [bytes = Argument<Body>(&body)](auto... built_ins) mutable { bytes.get()(built_ins...); });
  }
}

}  // namespace cuwheel CUWHEEL_PRIVATE
