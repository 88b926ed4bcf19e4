#include "cuda/runtime/runtime.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>

#include "core/runtime/errors.h"
#include "core/runtime/gpu.h"
#include "cuda/entry_points.h"
#include "cuda/runtime/system.h"

namespace ck::cuda {
namespace {

using namespace std::chrono_literals;

constexpr char kForkCure[] =
    "Start workers with multiprocessing's \"spawn\" method, fork before the first use of the GPU, "
    "or pass device=\"cpu\".";

std::atomic<bool> forked_after_use{false}, exiting{false};
std::atomic<cudaError_t> fault{cudaSuccess};
std::atomic<int> threads_inside{0};
thread_local int depth = 0;

struct Contexts {
  Entry<void**> get{"cuCtxGetCurrent"};
  Entry<void*> set{"cuCtxSetCurrent"};
};

const Contexts& contexts() {
  static const Contexts entries;
  return entries;
}

// Null if the thread has none.
void* current_context() {
  void* context = nullptr;
  return contexts().get.call && contexts().get.call(&context) == cudaSuccess ? context : nullptr;
}

// Each GPU's, once it has been selected.
std::atomic<void*>& primary_context(int ordinal) {
  static auto* const all = new std::atomic<void*>[gpu_count()]();
  return all[ordinal];
}

void check_ordinal(int ordinal) {
  if (ordinal >= 0 && ordinal < gpu_count()) return;
  throw NoDeviceError("there is no " + device_name(ordinal) + ": CUDA sees " +
                      std::to_string(gpu_count()) +
                      " GPU(s), numbered from 0. Choose one of them, or check "
                      "CUDA_VISIBLE_DEVICES.");
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  ignore(status);
  const std::string what = std::string("CUDA failed to ") + action + ": " +
                           cudaGetErrorString(status) + " (" + cudaGetErrorName(status) + "). ";
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw OutOfMemoryError(what + "Free GPU memory, or pass device=\"cpu\".");
    case cudaErrorInitializationError:
      throw NoDeviceError(what + "This is usual in a process forked after its parent used CUDA. " +
                          kForkCure);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion:
      throw NoDeviceError(what + "This build has no code that the GPU and its driver can run. " +
                          "Rebuild with CUWHEEL_ARCHS=native, or pass device=\"cpu\".");
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorSystemNotReady:
      throw NoDeviceError(what +
                          "Check nvidia-smi and CUDA_VISIBLE_DEVICES, or pass device=\"cpu\".");
    case cudaErrorAssert:
    case cudaErrorECCUncorrectable:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
      fault = status;
      throw KernelError(what + "CUDA cannot recover from this fault: restart the process.");
    default:
      throw KernelError(what + "Pass device=\"cpu\" to work without the GPU.");
  }
}

void ignore(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
}

bool finished(cudaError_t status) {
  ignore(status);
  if (status != cudaErrorNotReady) check(status, "finish its work");
  return status == cudaSuccess;
}

bool is_pageable(const void* data) {
  cudaPointerAttributes found;
  check(cudaPointerGetAttributes(&found, data), "tell what kind of memory an array has");
  return found.type == cudaMemoryTypeUnregistered;
}

bool usable() { return !forked_after_use && !exiting && fault == cudaSuccess; }

// It does not wait for a kernel that never ends.
void prepare_for_exit() {
  exiting = true;
  const auto end = std::chrono::steady_clock::now() + 10s;
  while (!forked_after_use && threads_inside > 0 && std::chrono::steady_clock::now() < end) {
    std::this_thread::sleep_for(1ms);
  }
}

int gpu_count() {
  // This comes before any lock, which a fork may have copied while it was held.
  if (forked_after_use) {
    throw NoDeviceError(
        std::string("CUDA cannot be used in a process that was forked after its parent used it. ") +
        kForkCure);
  }
  static std::atomic<int> count{-1};
  if (count >= 0) return count;
  after_fork([] { forked_after_use = true; });
  static std::mutex starting;
  std::lock_guard lock(starting);
  if (count < 0) {
    int found = 0;
    check(cudaGetDeviceCount(&found), "start");
    count = found;
  }
  return count;
}

Call::Call(int ordinal) {
  check_ordinal(ordinal);
  check(fault, "run, because of an earlier fault");
  if (depth++ > 0) return;
  ++threads_inside;
  if (!exiting) return;
  --threads_inside;
  for (;;) std::this_thread::sleep_for(1h);
}

Call::~Call() {
  if (--depth == 0) --threads_inside;
}

// The runtime names GPU 0 for a thread that has no context, and selecting that again would create
// one there: hundreds of megabytes on a GPU that may be somebody else's.
Scope::Scope(int ordinal) : call_(ordinal), ordinal_(ordinal), previous_(ordinal) {
  void* const context = current_context();
  if (context && context == primary_context(ordinal)) return;
  check(cudaGetDevice(&previous_), "find the current GPU");
  unbinds_ = (ordinal != 0 || previous_ != 0) && !context && contexts().set.call;
  check(cudaSetDevice(ordinal), "select the GPU");
  primary_context(ordinal) = current_context();
}

Scope::~Scope() {
  if (unbinds_) {
    contexts().set.call(nullptr);
  } else if (previous_ != ordinal_) {
    ignore(cudaSetDevice(previous_));
  }
}

}  // namespace ck::cuda
