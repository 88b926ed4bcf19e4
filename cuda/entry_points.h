// How the bindings find the GPUs. All else goes through the Gpu that they get here. It is plain
// C++, and in the CPU module csrc/nocuda/ implements it.
#pragma once

#include "core/runtime/gpu.h"

namespace ck {

struct GpuProperties {
  std::string name;
  std::pair<int, int> compute_capability;
  size_t total_memory;
  int multiprocessors;
};

namespace cuda {

// These initialise CUDA, and create no context.
int gpu_count();
int driver_version();
GpuProperties properties(int ordinal);
bool can_access_peer(int ordinal, int peer);
int gpu_holding(const void* data);

// Throws NoDeviceError if it cannot run this build's kernels.
Gpu& gpu(int ordinal);

// `library` is a handle from dlopen or LoadLibrary, or 0 for our own kernel.
void use_cublas(std::uintptr_t library);

// Waits for the threads that are inside CUDA, and keeps others out. It must come before every exit
// handler: cuBLAS adds its own whenever it is loaded or first used, and those run first.
void prepare_for_exit();

// Lets tests run every search path on one GPU, at any size: "plain", "wmma", "mma" or "auto".
void use_search_path(const std::string& name);

}  // namespace cuda
}  // namespace ck
