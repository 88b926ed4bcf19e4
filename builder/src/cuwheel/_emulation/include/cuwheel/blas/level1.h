// Level 1 of the BLAS, but for the rotations.
#pragma once

#include "handle.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

template <class T>
struct Vector {
  T* first;
  ptrdiff_t step;

  Vector(T* data) : first(data), step(1) {}
  // With a negative increment, `data` is the last element.
  Vector(T* data, int n, int increment)
      : first(increment < 0 ? data + ptrdiff_t(1 - n) * increment : data), step(increment) {}
  T& operator[](ptrdiff_t i) const { return first[i * step]; }
};

struct Rows {
  int begin, end;
};

template <class T, class X, class Y>
void add_multiple(Rows rows, T factor, X x, Y y) {
  for (int i = rows.begin; i < rows.end; ++i) y[i] += factor * x[i];
}

// In double, because a GPU's tree of sums loses far less than one long sum of floats would.
template <class X, class Y>
double sum_of_products(Rows rows, X x, Y y) {
  double sum = 0;
  for (int i = rows.begin; i < rows.end; ++i) sum += double(x[i]) * y[i];
  return sum;
}

template <class T>
Status scal(Handle handle, int n, const T* alpha, T* x, int incx) {
  const auto work = [=](T factor) {
    for (ptrdiff_t i = 0; i < n; ++i) x[i * incx] *= factor;
  };
  return perform(handle, true, n <= 0 || incx <= 0, work, alpha);
}

template <class T>
Status axpy(Handle handle, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  const auto work = [=](T factor) {
    if (factor != 0) add_multiple({0, n}, factor, Vector(x, n, incx), Vector(y, n, incy));
  };
  return perform(handle, true, n <= 0, work, alpha);
}

template <class T>
Status copy(Handle handle, int n, const T* x, int incx, T* y, int incy) {
  return perform(handle, true, n <= 0, [=, from = Vector(x, n, incx), to = Vector(y, n, incy)] {
    for (int i = 0; i < n; ++i) to[i] = from[i];
  });
}

template <class T>
Status swap(Handle handle, int n, T* x, int incx, T* y, int incy) {
  return perform(handle, true, n <= 0, [=, a = Vector(x, n, incx), b = Vector(y, n, incy)] {
    for (int i = 0; i < n; ++i) std::swap(a[i], b[i]);
  });
}

template <class T>
Status dot(Handle handle, int n, const T* x, int incx, const T* y, int incy, T* result) {
  return report(handle, result, [=] {
    *result = T(sum_of_products({0, n}, Vector(x, n, incx), Vector(y, n, incy)));
  });
}

template <class T>
Status asum(Handle handle, int n, const T* x, int incx, T* result) {
  return report(handle, result, [=] {
    double sum = 0;
    for (ptrdiff_t i = 0; i < n && incx > 0; ++i) sum += std::abs(x[i * incx]);
    *result = T(sum);
  });
}

template <class T>
Status nrm2(Handle handle, int n, const T* x, int incx, T* result) {
  return report(handle, result, [=] {
    const auto scaled_norm = [&](double scale) {
      double sum = 0;
      for (ptrdiff_t i = 0; i < n && incx > 0; ++i) {
        const double element = x[i * incx] * scale;
        sum += element * element;
      }
      return std::sqrt(sum) / scale;
    };
    double norm = scaled_norm(1);
    // The squares may have left the range of a double.
    if (norm > 0x1p500 || norm < 0x1p-450) norm = scaled_norm(norm > 1 ? 0x1p-600 : 0x1p600);
    *result = T(norm);
  });
}

// The place, from 1, of the first element of the largest or smallest magnitude.
template <class T, bool Largest>
Status extreme(Handle handle, int n, const T* x, int incx, int* result) {
  return report(handle, result, [=] {
    if (n <= 0 || incx <= 0) return void(*result = 0);
    ptrdiff_t best = 0;
    for (ptrdiff_t i = 1; i < n; ++i) {
      const T size = std::abs(x[i * incx]), record = std::abs(x[best * incx]);
      if (Largest ? size > record : size < record) best = i;
    }
    *result = int(best) + 1;
  });
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
