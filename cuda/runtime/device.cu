// The GPUs that CUDA sees, and what each can do.
#include <vector>

#include "cuda/runtime/backend.h"

namespace ck::cuda {
namespace {

// Loads only on a GPU for which this build has code.
__global__ void probe_kernel() {}

}  // namespace

int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "tell the driver's version");
  return version;
}

GpuProperties properties(int ordinal) {
  const Call call(ordinal);
  cudaDeviceProp found;
  check(cudaGetDeviceProperties(&found, ordinal), "describe the GPU");
  return {found.name, {found.major, found.minor}, found.totalGlobalMem, found.multiProcessorCount};
}

bool can_access_peer(int ordinal, int peer) {
  const Call call(ordinal), peer_call(peer);
  int can = 0;
  if (ordinal != peer) check(cudaDeviceCanAccessPeer(&can, ordinal, peer), "ask about peer access");
  return can;
}

int gpu_holding(const void* data) {
  const Call call(0);
  cudaPointerAttributes found;
  check(cudaPointerGetAttributes(&found, data), "find the GPU that holds an array");
  if (found.type == cudaMemoryTypeUnregistered) {
    throw std::invalid_argument(
        "__cuda_array_interface__ gives an address that CUDA does not know. Keep the array that "
        "owns the memory alive.");
  }
  return found.device;
}

Gpu& gpu(int ordinal) {
  const Call call(ordinal);
  static std::mutex starting;
  static auto& gpus = *new std::vector<CudaGpu*>(gpu_count());
  std::lock_guard<std::mutex> lock(starting);
  if (!gpus[ordinal]) {
    const Scope scope(ordinal);
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, probe_kernel), "load the kernels");
    gpus[ordinal] = new CudaGpu(ordinal, attributes.ptxVersion);
  }
  return *gpus[ordinal];
}

int CudaGpu::attribute(cudaDeviceAttr which) const {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "describe the GPU");
  return value;
}

void CudaGpu::enable_peer_access(Gpu& peer) {
  auto& other = static_cast<CudaGpu&>(peer);
  {
    const Scope scope(ordinal);
    const cudaError_t status = cudaDeviceEnablePeerAccess(other.ordinal, 0);
    ignore(status);
    if (status != cudaErrorPeerAccessAlreadyEnabled) check(status, "enable peer access");
  }
  // A pool's memory is not covered by that.
  const Scope scope(other.ordinal);
  if (const cudaMemPool_t memory = other.pool()) {
    cudaMemAccessDesc access{};
    access.location.type = cudaMemLocationTypeDevice;
    access.location.id = ordinal;
    access.flags = cudaMemAccessFlagsProtReadWrite;
    check(cudaMemPoolSetAccess(memory, &access, 1), "open the pool to a peer");
  }
}

}  // namespace ck::cuda
