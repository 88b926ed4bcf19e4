#include "runtime.cuh"

#include <atomic>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "core/backend.h"
#include "core/errors.h"
#include "core/process.h"

namespace ck::cuda {

struct GpuState {
  std::mutex mutex;
  cudaStream_t stream = nullptr;
  Buffer scratch[static_cast<size_t>(Scratch::kinds)];
};

namespace {

using std::to_string;

constexpr char kForkCure[] =
    "Start workers with multiprocessing's \"spawn\" method, fork before the first use of the GPU, "
    "or pass device=\"cpu\".";

// The process that first used CUDA, or 0.
std::atomic<long> owner{0};

bool forked_after_use() { return owner != 0 && owner != process_id(); }

// Never destroyed, because CUDA may have shut down by the time that destructors run.
std::vector<GpuState>* states = nullptr;

// CUDA's own exit handler must not run while a daemon thread is inside a call. This one is
// registered later, so it runs first.
void block_sessions() {
  if (forked_after_use()) return;
  for (GpuState& state : *states) state.mutex.lock();
}

std::vector<GpuState>& gpus() {
  // This comes before any lock, which a fork may have copied while it was held.
  if (forked_after_use()) {
    throw NoDeviceError(
        std::string("CUDA cannot be used in a process that was forked after its parent used it. ") +
        kForkCure);
  }
  owner = process_id();
  static std::mutex starting;
  std::lock_guard<std::mutex> lock(starting);
  if (!states) {
    int count = 0;
    check(cudaGetDeviceCount(&count), "start");
    states = new std::vector<GpuState>(count);
    std::atexit(block_sessions);
  }
  return *states;
}

GpuState& state_of(int gpu) {
  std::vector<GpuState>& all = gpus();
  if (gpu < 0 || static_cast<size_t>(gpu) >= all.size()) {
    throw NoDeviceError("there is no cuda:" + to_string(gpu) + ": CUDA sees " +
                        to_string(all.size()) +
                        " GPU(s), numbered from 0. Choose one of them, or check "
                        "CUDA_VISIBLE_DEVICES.");
  }
  return all[gpu];
}

// For clean-up, which has nobody to tell. A failure must not be blamed on the next launch.
void ignore(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
}

// Loads only on a GPU for which this build has code.
__global__ void probe_kernel() {}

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
      throw KernelError(what + "CUDA cannot recover from this fault: restart the process.");
    default:
      throw KernelError(what + "Pass device=\"cpu\" to work without the GPU.");
  }
}

int default_gpu() {
  const int count = static_cast<int>(gpus().size());
  static std::atomic<int> chosen{-1};
  for (int gpu = 0; chosen < 0; ++gpu) {
    try {
      Session session(gpu);
      chosen = gpu;
    } catch (const NoDeviceError&) {
      if (gpu + 1 >= count) throw;
    }
  }
  return chosen;
}

Buffer::Buffer(size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  check(cudaGetDevice(&gpu_), "find the current GPU");
  const cudaError_t status = cudaMalloc(&data_, bytes);
  if (status == cudaSuccess) return;
  size_t free = 0, total = 0;
  ignore(cudaMemGetInfo(&free, &total));
  const std::string action = "allocate " + to_string(ceil_div(bytes, 1 << 20)) +
                             " MiB on cuda:" + to_string(gpu_) + ", which has " +
                             to_string(free >> 20) + " of " + to_string(total >> 20) + " MiB free";
  check(status, action.c_str());
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(gpu_, other.gpu_);
  return *this;
}

Buffer::~Buffer() {
  if (!data_ || forked_after_use()) return;
  try {
    CurrentGpu current(gpu_);
    ignore(cudaFree(data_));
  } catch (const std::exception&) {
    // A GPU that cannot be selected any more has lost its memory already.
  }
}

CurrentGpu::CurrentGpu(int gpu) : gpu_(gpu) {
  check(cudaGetDevice(&previous_), "find the current GPU");
  check(cudaSetDevice(gpu), "select the GPU");
}

CurrentGpu::~CurrentGpu() {
  if (previous_ != gpu_) ignore(cudaSetDevice(previous_));
}

Session::Session(int gpu) : state_(state_of(gpu)), lock_(state_.mutex), current_(gpu) {
  if (state_.stream) return;
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, probe_kernel), "load the kernels");
  check(cudaStreamCreateWithFlags(&state_.stream, cudaStreamNonBlocking), "create a stream");
}

cudaStream_t Session::stream() const { return state_.stream; }

void Session::wait() { check(cudaStreamSynchronize(stream()), "finish its work"); }

void* Session::scratch_bytes(Scratch kind, size_t bytes) {
  Buffer& buffer = state_.scratch[static_cast<size_t>(kind)];
  if (buffer.bytes() < bytes) {
    buffer = Buffer();  // Freed first, so that the two never have to fit together.
    buffer = Buffer(bytes);
  }
  return buffer.as<void>();
}

}  // namespace ck::cuda
