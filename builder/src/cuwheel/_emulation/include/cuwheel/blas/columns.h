// One view of full, banded and packed matrices, and the loops of level 2 over it.
#pragma once

#include "level1.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

// In each of these layouts a column's elements are adjacent. Only where it starts differs.
template <class T>
struct Columns {
  T* data;
  int rows, columns;
  int below, above;  // How many diagonals are stored on each side.
  ptrdiff_t step;
  int growth;  // By how much the step grows from one column to the next.
  bool valid;

  // Indexed by row.
  T* operator[](ptrdiff_t j) const { return data + j * step + growth * (j * (j + 1) / 2); }
  Rows stored(int j) const {
    return {j > above ? j - above : 0, below < rows - j ? j + below + 1 : rows};
  }
  // Of a triangle.
  Rows off_diagonal(int j) const {
    return above ? Rows{stored(j).begin, j} : Rows{j + 1, stored(j).end};
  }
};

template <class T>
Columns<T> full(int m, int n, T* a, int lda) {
  return {a, m, n, m, n, lda, 0, are_valid(m, n) && holds(lda, m)};
}

template <class T>
Columns<T> band(int m, int n, int below, int above, T* a, int lda) {
  const bool valid = are_valid(m, n, below, above, lda) && lda - below > above;
  return {a + above, m, n, below, above, ptrdiff_t(lda) - 1, 0, valid};
}

template <class T>
Columns<T> triangle(Fill fill, int n, T* a, int lda) {
  const int above = fill == CUBLAS_FILL_MODE_UPPER ? n : 0;
  return {a, n, n, n - above, above, lda, 0, are_valid(fill, n) && holds(lda, n)};
}

template <class T>
Columns<T> banded_triangle(Fill fill, int n, int k, T* a, int lda) {
  const int above = fill == CUBLAS_FILL_MODE_UPPER ? k : 0;
  Columns<T> matrix = band(n, n, k - above, above, a, lda);
  matrix.valid &= is_valid(fill);
  return matrix;
}

template <class T>
Columns<T> packed_triangle(Fill fill, int n, T* a) {
  if (fill == CUBLAS_FILL_MODE_UPPER) return {a, n, n, 0, n, 0, 1, is_valid(n)};
  return {a, n, n, n, 0, n, -1, are_valid(fill, n)};
}

// A factor of zero clears the vector, whatever it held.
template <class T>
void scale(int n, T factor, Vector<T> y) {
  for (int i = 0; i < n && factor != 1; ++i) y[i] = factor == 0 ? 0 : factor * y[i];
}

enum class Symmetry { kGeneral, kSymmetric };

// y = alpha op(a) x + beta y
template <class T>
void multiply_add(Symmetry symmetry, Op op, T alpha, const Columns<const T>& a, const T* x_data,
                  int incx, T beta, T* y_data, int incy) {
  const int inputs = op ? a.rows : a.columns, outputs = op ? a.columns : a.rows;
  const Vector x(x_data, inputs, incx);
  const Vector y(y_data, outputs, incy);
  scale(outputs, beta, y);
  for (int j = 0; j < a.columns && alpha != 0; ++j) {
    if (op) {
      y[j] += alpha * T(sum_of_products(a.stored(j), a[j], x));
    } else {
      add_multiple(a.stored(j), alpha * x[j], a[j], y);
    }
    if (symmetry == Symmetry::kSymmetric) {
      y[j] += alpha * T(sum_of_products(a.off_diagonal(j), a[j], x));
    }
  }
}

enum class Action { kMultiply, kSolve };

// Replaces x with op(a) x, or with the solution of op(a) y = x.
template <class T>
void apply_triangle(Action action, bool transposed, Diag diag, const Columns<const T>& a,
                    Vector<T> x) {
  const bool solve = action == Action::kSolve, upper = (a.above != 0) != transposed;
  for (int done = 0; done < a.columns; ++done) {
    const int j = upper != solve ? done : a.columns - 1 - done;
    const T diagonal = diag == CUBLAS_DIAG_UNIT ? 1 : a[j][j];
    const Rows rest = a.off_diagonal(j);
    const T others = transposed ? T(sum_of_products(rest, a[j], x)) : 0, before = x[j];
    x[j] = solve ? (before - others) / diagonal : before * diagonal + others;
    if (!transposed) add_multiple(rest, solve ? -x[j] : before, a[j], x);
  }
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
