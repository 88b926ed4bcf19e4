#pragma once

#include "cuda/runtime/backend.h"

namespace ck::cuda {

// Copies a large block of ordinary host memory to the GPU, and waits for it. CUDA would bring it
// into pinned memory with one thread, at a fraction of the bus's speed. Returns false, having done
// nothing, where that would gain nothing. It is called inside a Scope.
bool upload_in_pieces(CudaGpu& gpu, void* to, const void* from, size_t bytes);

}  // namespace ck::cuda
