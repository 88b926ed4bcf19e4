// Level 3 of the BLAS, but for gemm, and cuBLAS's own geam and dgmm.
#pragma once

#include "columns.h"
#include "product.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

template <class T>
Status symm(Handle handle, Side side, Fill fill, int m, int n, const T* alpha, const T* a, int lda,
            const T* b, int ldb, const T* beta, T* c, int ldc) {
  const bool left = side == CUBLAS_SIDE_LEFT;
  const Factor symmetric{{a, kTypeOf<T>, lda}, fill == CUBLAS_FILL_MODE_LOWER, true};
  const Factor other{{b, kTypeOf<T>, ldb}, left};
  const Matrices result{c, kTypeOf<T>, ldc};
  const Product product = left ? Product{m, n, m, symmetric, other, result}
                               : Product{m, n, n, other, symmetric, result};
  const auto work = [=](T times, T keep) { product.run(times, keep); };
  return perform(handle, are_valid(side, fill) && product.valid(), product.empty(), work, alpha,
                 beta);
}

// syrkx, and with `Both` orders of the factors, syr2k.
template <class T, bool Both>
Status rank_k(Handle handle, Fill fill, Op op, int n, int k, const T* alpha, const T* a, int lda,
              const T* b, int ldb, const T* beta, T* c, int ldc) {
  const Factor first{{a, kTypeOf<T>, lda}, op != CUBLAS_OP_N},
      second{{b, kTypeOf<T>, ldb}, op != CUBLAS_OP_N};
  const Product product{n, n, k, first, second, {c, kTypeOf<T>, ldc}, 1, fill};
  const auto work = [=](T times, T keep) {
    product.run(times, keep);
    if (Both) Product{n, n, k, second, first, product.c, 1, fill}.run(times, T(1));
  };
  return perform(handle, are_valid(fill, op) && product.valid(), product.empty(), work, alpha,
                 beta);
}

template <class T>
Status syrk(Handle handle, Fill fill, Op op, int n, int k, const T* alpha, const T* a, int lda,
            const T* beta, T* c, int ldc) {
  return rank_k<T, false>(handle, fill, op, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

// From the left, each column of `b` is a problem of level 2. From the right, each row is.
template <class T>
Status triangular_product(Handle handle, Action action, Side side, Fill fill, Op op, Diag diag,
                          int m, int n, const T* alpha, Matrices a, Matrices b, Matrices c,
                          int count) {
  const bool left = side == CUBLAS_SIDE_LEFT;
  const int length = left ? m : n, lines = left ? n : m;
  const auto line_of = [=](const Matrices& matrices, size_t job) {
    T* data = matrices.at<T>(job / lines);
    const size_t line = job % lines;
    return left ? Vector(data + line * matrices.leading) : Vector(data + line, n, matrices.leading);
  };
  const auto work = [=](T times) {
    in_parallel(size_t(lines) * count, 4.0 * length * length, [&](size_t job) {
      const Scratch<T> x(length);
      if (times != 0) {
        add_multiple({0, length}, times, line_of(b, job), x.get());
        apply_triangle(action, (op != CUBLAS_OP_N) == left, diag,
                       triangle(fill, length, a.at<const T>(job / lines), a.leading),
                       Vector(x.get()));
      }
      const Vector<T> out = line_of(c, job);
      for (int i = 0; i < length; ++i) out[i] = x.get()[i];
    });
  };
  const bool valid = are_valid(side, fill, op, diag, m, n, count) && holds(a.leading, length) &&
                     holds(b.leading, m) && holds(c.leading, m);
  return perform(handle, valid, !m || !n || !count, work, alpha);
}

template <class T>
Status trmm(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T* alpha,
            const T* a, int lda, const T* b, int ldb, T* c, int ldc) {
  return triangular_product(handle, Action::kMultiply, side, fill, op, diag, m, n, alpha,
                            {a, kTypeOf<T>, lda}, {b, kTypeOf<T>, ldb}, {c, kTypeOf<T>, ldc}, 1);
}

template <class T>
Status trsm(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n, const T* alpha,
            const T* a, int lda, T* b, int ldb) {
  const Matrices both{b, kTypeOf<T>, ldb};
  return triangular_product(handle, Action::kSolve, side, fill, op, diag, m, n, alpha,
                            {a, kTypeOf<T>, lda}, both, both, 1);
}

template <class T>
Status trsm_batched(Handle handle, Side side, Fill fill, Op op, Diag diag, int m, int n,
                    const T* alpha, const T* const* a, int lda, T* const* b, int ldb, int count) {
  const Matrices both{b, kTypeOf<T>, ldb, 0, true};
  return triangular_product(handle, Action::kSolve, side, fill, op, diag, m, n, alpha,
                            {a, kTypeOf<T>, lda, 0, true}, both, both, count);
}

template <class T>
Status geam(Handle handle, Op opa, Op opb, int m, int n, const T* alpha, const T* a, int lda,
            const T* beta, const T* b, int ldb, T* c, int ldc) {
  const auto suits = [=](Op op, const T* x, int leading) {
    return is_valid(op) && holds(leading, op ? n : m) && (x != c || (!op && leading == ldc));
  };
  const auto term = [](T factor, Op op, const T* x, ptrdiff_t leading, int i, int j) {
    return factor == 0 ? 0 : factor * x[op ? j + i * leading : i + j * leading];
  };
  const auto work = [=](T of_a, T of_b) {
    in_parallel(n, 8.0 * m, [&](size_t j) {
      for (int i = 0; i < m; ++i) {
        c[i + j * ldc] = term(of_a, opa, a, lda, i, int(j)) + term(of_b, opb, b, ldb, i, int(j));
      }
    });
  };
  const bool valid = are_valid(m, n) && suits(opa, a, lda) && suits(opb, b, ldb) && holds(ldc, m);
  return perform(handle, valid, !m || !n, work, alpha, beta);
}

template <class T>
Status dgmm(Handle handle, Side side, int m, int n, const T* a, int lda, const T* x, int incx, T* c,
            int ldc) {
  const bool left = side == CUBLAS_SIDE_LEFT;
  return perform(handle, are_valid(side, m, n) && holds(lda, m) && holds(ldc, m), !m || !n, [=] {
    const Vector diagonal(x, left ? m : n, incx);
    for (ptrdiff_t j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) c[i + j * ldc] = a[i + j * lda] * diagonal[left ? i : j];
    }
  });
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
