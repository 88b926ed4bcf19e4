#pragma once

#include "cuda/runtime/backend.h"

namespace ck::cuda {

// A part of a product. Its result lies within a larger one.
struct ProductPart : Product {
  Index out_batch_stride, out_row_stride;
};

// Called inside a Scope.
void cublas_multiply(CudaGpu& gpu, const ProductPart& part);

}  // namespace ck::cuda
