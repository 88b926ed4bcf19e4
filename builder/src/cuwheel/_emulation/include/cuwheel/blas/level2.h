// Level 2 of the BLAS. Each routine is one of three operations, on one of the layouts.
#pragma once

#include "columns.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

template <class T>
Status vector_product(Handle handle, Symmetry symmetry, Op op, const T* alpha, Columns<const T> a,
                      const T* x, int incx, const T* beta, T* y, int incy) {
  const auto work = [=](T times, T keep) {
    multiply_add(symmetry, op, times, a, x, incx, keep, y, incy);
  };
  const bool valid = a.valid && is_valid(op) && incx && incy;
  return perform(handle, valid, !a.rows || !a.columns, work, alpha, beta);
}

template <class T>
Status gemv(Handle handle, Op op, int m, int n, const T* alpha, const T* a, int lda, const T* x,
            int incx, const T* beta, T* y, int incy) {
  return vector_product(handle, Symmetry::kGeneral, op, alpha, full(m, n, a, lda), x, incx, beta, y,
                        incy);
}

template <class T>
Status gbmv(Handle handle, Op op, int m, int n, int kl, int ku, const T* alpha, const T* a, int lda,
            const T* x, int incx, const T* beta, T* y, int incy) {
  return vector_product(handle, Symmetry::kGeneral, op, alpha, band(m, n, kl, ku, a, lda), x, incx,
                        beta, y, incy);
}

template <class T>
Status symv(Handle handle, Fill fill, int n, const T* alpha, const T* a, int lda, const T* x,
            int incx, const T* beta, T* y, int incy) {
  return vector_product(handle, Symmetry::kSymmetric, CUBLAS_OP_N, alpha, triangle(fill, n, a, lda),
                        x, incx, beta, y, incy);
}

template <class T>
Status sbmv(Handle handle, Fill fill, int n, int k, const T* alpha, const T* a, int lda, const T* x,
            int incx, const T* beta, T* y, int incy) {
  return vector_product(handle, Symmetry::kSymmetric, CUBLAS_OP_N, alpha,
                        banded_triangle(fill, n, k, a, lda), x, incx, beta, y, incy);
}

template <class T>
Status spmv(Handle handle, Fill fill, int n, const T* alpha, const T* a, const T* x, int incx,
            const T* beta, T* y, int incy) {
  return vector_product(handle, Symmetry::kSymmetric, CUBLAS_OP_N, alpha,
                        packed_triangle(fill, n, a), x, incx, beta, y, incy);
}

template <class T>
Status triangular(Handle handle, Action action, Op op, Diag diag, Columns<const T> a, T* x,
                  int incx) {
  return perform(handle, a.valid && are_valid(op, diag) && incx, !a.rows,
                 [=] { apply_triangle(action, op, diag, a, Vector(x, a.rows, incx)); });
}

// trmv and trsv
template <class T, Action A>
Status trv(Handle handle, Fill fill, Op op, Diag diag, int n, const T* a, int lda, T* x, int incx) {
  return triangular(handle, A, op, diag, triangle(fill, n, a, lda), x, incx);
}

// tbmv and tbsv
template <class T, Action A>
Status tbv(Handle handle, Fill fill, Op op, Diag diag, int n, int k, const T* a, int lda, T* x,
           int incx) {
  return triangular(handle, A, op, diag, banded_triangle(fill, n, k, a, lda), x, incx);
}

// tpmv and tpsv
template <class T, Action A>
Status tpv(Handle handle, Fill fill, Op op, Diag diag, int n, const T* a, T* x, int incx) {
  return triangular(handle, A, op, diag, packed_triangle(fill, n, a), x, incx);
}

// Adds alpha x y' to the stored part of `a`, and for rank 2, alpha y x' as well.
template <class T>
Status update(Handle handle, int rank, const T* alpha, const T* x_data, int incx, const T* y_data,
              int incy, Columns<T> a) {
  const auto work = [=](T times) {
    const Vector x(x_data, a.rows, incx), y(y_data, a.columns, incy);
    for (int j = 0; j < a.columns && times != 0; ++j) {
      add_multiple(a.stored(j), times * y[j], x, a[j]);
      if (rank == 2) add_multiple(a.stored(j), times * x[j], y, a[j]);
    }
  };
  return perform(handle, a.valid && incx && incy, !a.rows || !a.columns, work, alpha);
}

template <class T>
Status ger(Handle handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy,
           T* a, int lda) {
  return update(handle, 1, alpha, x, incx, y, incy, full(m, n, a, lda));
}

template <class T>
Status syr(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, T* a, int lda) {
  return update(handle, 1, alpha, x, incx, x, incx, triangle(fill, n, a, lda));
}

template <class T>
Status spr(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, T* a) {
  return update(handle, 1, alpha, x, incx, x, incx, packed_triangle(fill, n, a));
}

template <class T>
Status syr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y,
            int incy, T* a, int lda) {
  return update(handle, 2, alpha, x, incx, y, incy, triangle(fill, n, a, lda));
}

template <class T>
Status spr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y,
            int incy, T* a) {
  return update(handle, 2, alpha, x, incx, y, incy, packed_triangle(fill, n, a));
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
