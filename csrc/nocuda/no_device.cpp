// The CUDA entry points of the CPU-only module.
#include "core/backend.h"
#include "core/errors.h"

namespace ck::cuda {
namespace {

[[noreturn]] void refuse() {
  throw NoDeviceError("cukernels loaded its CPU module; `python -m cukernels` says why.");
}

}  // namespace

int default_gpu() { refuse(); }

std::unique_ptr<VectorStore> make_vector_store(int, Score, size_t) { refuse(); }

}  // namespace ck::cuda
