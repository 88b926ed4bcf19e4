#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "saxpy.h"

namespace {

constexpr std::size_t kThreads = 256;

// pybind11 turns the exception into a RuntimeError.
void check(cudaError_t status, const std::string& what) {
  if (status == cudaSuccess) return;
  // CUDA remembers the error, and would report it again after the next launch.
  static_cast<void>(cudaGetLastError());
  throw std::runtime_error(what + " failed: " + cudaGetErrorString(status));
}

struct Free {
  // This also runs while an exception passes, so it must not throw.
  void operator()(float* memory) const {
    const cudaError_t status = cudaFree(memory);
    if (status != cudaSuccess) std::fprintf(stderr, "cudaFree: %s\n", cudaGetErrorString(status));
  }
};

std::unique_ptr<float, Free> to_device(const float* host, std::size_t n) {
  float* memory = nullptr;
  check(cudaMalloc(&memory, n * sizeof(float)), "allocating on the GPU");
  std::unique_ptr<float, Free> owned(memory);
  check(cudaMemcpy(memory, host, n * sizeof(float), cudaMemcpyHostToDevice), "copying to the GPU");
  return owned;
}

__global__ void saxpy_kernel(float a, const float* x, float* y, std::size_t n) {
  const std::size_t i = blockIdx.x * std::size_t(blockDim.x) + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

}  // namespace

void saxpy(float a, const float* x, const float* y, float* out, std::size_t n) {
  if (n == 0) return;  // CUDA refuses a launch of no blocks.
  const auto device_x = to_device(x, n);
  const auto device_y = to_device(y, n);
  const unsigned blocks = (n + kThreads - 1) / kThreads;
  saxpy_kernel<<<blocks, kThreads>>>(a, device_x.get(), device_y.get(), n);
  check(cudaGetLastError(), "launching saxpy");
  // The copy waits for the kernel, and so reports its faults too.
  check(cudaMemcpy(out, device_y.get(), n * sizeof(float), cudaMemcpyDeviceToHost), "saxpy");
}
