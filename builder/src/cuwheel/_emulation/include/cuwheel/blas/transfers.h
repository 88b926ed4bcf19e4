// Copies of vectors and matrices between the host and the device.
#pragma once

#include "handle.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

template <cudaMemcpyKind Kind>
Status copy_matrix_on(int rows, int columns, int size, const void* from, int from_step, void* to,
                      int to_step, cudaStream_t stream) {
  if (!are_valid(rows, columns) || size <= 0 || from_step <= 0 || to_step <= 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (!rows || !columns) return CUBLAS_STATUS_SUCCESS;
  const size_t bytes = size;
  const cudaError_t error = cudaMemcpy2DAsync(to, bytes * to_step, from, bytes * from_step,
                                              bytes * rows, columns, Kind, stream);
  return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

template <cudaMemcpyKind Kind>
Status copy_vector_on(int n, int size, const void* x, int incx, void* y, int incy,
                      cudaStream_t stream) {
  if (n < 0) return CUBLAS_STATUS_MAPPING_ERROR;
  if (incx == 1 && incy == 1 && n > 0) return copy_matrix_on<Kind>(n, 1, size, x, n, y, n, stream);
  return copy_matrix_on<Kind>(1, n, size, x, incx, y, incy, stream);
}

template <cudaMemcpyKind Kind>
Status copy_matrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
  return copy_matrix_on<Kind>(rows, columns, size, a, lda, b, ldb, nullptr);
}

template <cudaMemcpyKind Kind>
Status copy_vector(int n, int size, const void* x, int incx, void* y, int incy) {
  return copy_vector_on<Kind>(n, size, x, incx, y, incy, nullptr);
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
