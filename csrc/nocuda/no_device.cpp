// The CUDA entry points of the CPU-only module.
#include "core/runtime/errors.h"
#include "core/runtime/gpu.h"
#include "core/search/staging.h"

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

std::unique_ptr<VectorStore> make_vector_store(int, Score, RowFormat) { refuse(); }
std::unique_ptr<CodeStore> make_code_store(int, Score, Subspaces) { refuse(); }
Fault stage(int, Rows, Staging, void*) { refuse(); }
void decode_keys(int, Score, size_t, float*, std::int64_t*) { refuse(); }
SearchPath search_path(int) { refuse(); }
void half_cosines(int, Matrix<const Half>, Matrix<const Half>, Matrix<float>) { refuse(); }
void use_search_path(const std::string&) { refuse(); }

bool has_ranges() { return false; }
void push_range(const char*) {}
void pop_range() {}

}  // namespace ck::cuda
