// The CUDA entry points of the CPU-only module.
#include "core/runtime/errors.h"
#include "core/runtime/nvtx.h"
#include "cuda/entry_points.h"

namespace ck::cuda {
namespace {

[[noreturn]] void refuse() {
  throw NoDeviceError("cukernels loaded its CPU module; `python -m cukernels` says why.");
}

}  // namespace

int gpu_count() { return 0; }
int driver_version() { refuse(); }
GpuProperties properties(int) { refuse(); }
bool can_access_peer(int, int) { refuse(); }
int gpu_holding(const void*) { refuse(); }
Gpu& gpu(int) { refuse(); }
void use_cublas(std::uintptr_t) { refuse(); }
void prepare_for_exit() {}
void use_search_path(const std::string&) { refuse(); }

}  // namespace ck::cuda

bool ck::has_ranges() { return false; }
void ck::push_range(const char*) {}
void ck::pop_range() {}
