// Batches of gemv, and of LU factorisations with their solves and inverses.
#pragma once

#include "columns.h"
#include "product.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

// The leading dimension of `x` and `y` is the increment.
template <class T>
Status vector_products(Handle handle, Op op, int m, int n, const T* alpha, Matrices a, Matrices x,
                       const T* beta, Matrices y, int count) {
  const auto work = [=](T times, T keep) {
    in_parallel(count, 4.0 * m * n, [&](size_t i) {
      multiply_add(Symmetry::kGeneral, op, times, full(m, n, a.at<const T>(i), a.leading),
                   x.at<const T>(i), x.leading, keep, y.at<T>(i), y.leading);
    });
  };
  const bool valid = are_valid(op, m, n, count) && holds(a.leading, m) && x.leading && y.leading;
  return perform(handle, valid, !m || !n || !count, work, alpha, beta);
}

template <class T>
Status gemv_batched(Handle handle, Op op, int m, int n, const T* alpha, const T* const* a, int lda,
                    const T* const* x, int incx, const T* beta, T* const* y, int incy, int count) {
  return vector_products(handle, op, m, n, alpha, {a, kTypeOf<T>, lda, 0, true},
                         {x, kTypeOf<T>, incx, 0, true}, beta, {y, kTypeOf<T>, incy, 0, true},
                         count);
}

template <class T>
Status gemv_strided(Handle handle, Op op, int m, int n, const T* alpha, const T* a, int lda,
                    long long stride_a, const T* x, int incx, long long stride_x, const T* beta,
                    T* y, int incy, long long stride_y, int count) {
  return vector_products(handle, op, m, n, alpha, {a, kTypeOf<T>, lda, stride_a},
                         {x, kTypeOf<T>, incx, stride_x}, beta, {y, kTypeOf<T>, incy, stride_y},
                         count);
}

// Without `pivots`, no rows are exchanged.
template <class T>
void factorise(int n, Columns<T> a, int* pivots) {
  for (int j = 0; j < n; ++j) {
    if (pivots) {
      int best = j;
      for (int i = j + 1; i < n; ++i) {
        if (std::abs(a[j][i]) > std::abs(a[j][best])) best = i;
      }
      pivots[j] = best + 1;
      for (int column = 0; column < n; ++column) std::swap(a[column][j], a[column][best]);
    }
    if (a[j][j] == 0) continue;
    for (int i = j + 1; i < n; ++i) a[j][i] /= a[j][j];
    for (int later = j + 1; later < n; ++later)
      add_multiple({j + 1, n}, -a[later][j], a[j], a[later]);
  }
}

// Counts from 1, and is 0 if there is none.
template <class T>
int first_zero_pivot(int n, const T* lu, ptrdiff_t lda) {
  for (int j = 0; j < n; ++j) {
    if (lu[j + j * lda] == 0) return j + 1;
  }
  return 0;
}

template <class T>
void solve_factorised(bool transposed, int n, const T* lu, int lda, const int* pivots, T* x) {
  const auto lower = triangle(CUBLAS_FILL_MODE_LOWER, n, lu, lda);
  const auto upper = triangle(CUBLAS_FILL_MODE_UPPER, n, lu, lda);
  if (transposed) {
    apply_triangle(Action::kSolve, true, CUBLAS_DIAG_NON_UNIT, upper, Vector(x));
    apply_triangle(Action::kSolve, true, CUBLAS_DIAG_UNIT, lower, Vector(x));
    for (int i = n - 1; pivots && i >= 0; --i) std::swap(x[i], x[pivots[i] - 1]);
  } else {
    for (int i = 0; pivots && i < n; ++i) std::swap(x[i], x[pivots[i] - 1]);
    apply_triangle(Action::kSolve, false, CUBLAS_DIAG_UNIT, lower, Vector(x));
    apply_triangle(Action::kSolve, false, CUBLAS_DIAG_NON_UNIT, upper, Vector(x));
  }
}

template <class T>
Status getrf(Handle handle, int n, T* const* a, int lda, int* pivots, int* info, int count) {
  return perform(handle, are_valid(n, count) && holds(lda, n), !n || !count, [=] {
    in_parallel(count, 1.0 * n * n * n, [&](size_t i) {
      factorise(n, full(n, n, a[i], lda), pivots ? pivots + i * n : nullptr);
      if (info) info[i] = first_zero_pivot(n, a[i], lda);
    });
  });
}

// This `info` is on the host, and names a bad argument.
template <class T>
Status getrs(Handle handle, Op op, int n, int sides, const T* const* a, int lda, const int* pivots,
             T* const* b, int ldb, int* info, int count) {
  if (const Status status = check(handle, info)) return status;
  *info = 0;
  if (!holds(ldb, n)) *info = -8;
  if (!holds(lda, n)) *info = -5;
  if (sides < 0) *info = -3;
  if (n < 0) *info = -2;
  if (!is_valid(op)) *info = -1;
  return perform(handle, !*info && count >= 0, !n || !sides || !count, [=] {
    in_parallel(size_t(count) * sides, 4.0 * n * n, [&](size_t job) {
      const size_t i = job / sides;
      solve_factorised(op, n, a[i], lda, pivots ? pivots + i * n : nullptr,
                       b[i] + job % sides * ldb);
    });
  });
}

template <class T>
Status getri(Handle handle, int n, const T* const* a, int lda, const int* pivots, T* const* c,
             int ldc, int* info, int count) {
  return perform(handle, are_valid(n, count) && holds(lda, n) && holds(ldc, n), !n || !count, [=] {
    in_parallel(size_t(count) * n, 4.0 * n * n, [&](size_t job) {
      const size_t i = job / n, j = job % n;
      if (j == 0) info[i] = first_zero_pivot(n, a[i], lda);
      T* column = c[i] + j * ldc;
      for (size_t row = 0; row < size_t(n); ++row) column[row] = row == j;
      solve_factorised(false, n, a[i], lda, pivots ? pivots + i * n : nullptr, column);
    });
  });
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
