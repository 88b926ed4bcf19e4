// Givens rotations, plain and modified.
#pragma once

#include "level1.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

// The `param` of rotm. The flag says which elements are implied, and so not stored.
template <class T>
struct Rotation {
  enum Flag { kIdentity = -2, kFull, kUnitDiagonal, kUnitCorners };
  T flag, h11, h21, h12, h22;

  void make_full() {
    if (flag == T(kUnitDiagonal)) h11 = h22 = 1;
    if (flag == T(kUnitCorners)) h21 = -1, h12 = 1;
    flag = kFull;
  }

  void apply(int n, Vector<T> x, Vector<T> y) const {
    for (int i = 0; i < n; ++i) {
      const T a = x[i], b = y[i];
      x[i] = h11 * a + h12 * b;
      y[i] = h21 * a + h22 * b;
    }
  }

  void store(T* param) const {
    param[0] = flag;
    if (flag != T(kUnitDiagonal)) param[1] = h11, param[4] = h22;
    if (flag != T(kUnitCorners)) param[2] = h21, param[3] = h12;
  }
};

template <class T>
Status rot(Handle handle, int n, T* x, int incx, T* y, int incy, const T* c, const T* s) {
  const auto work = [=](T cosine, T sine) {
    Rotation<T>{Rotation<T>::kFull, cosine, -sine, sine, cosine}.apply(n, {x, n, incx},
                                                                       {y, n, incy});
  };
  return perform(handle, true, n <= 0, work, c, s);
}

template <class T>
Status rotm(Handle handle, int n, T* x, int incx, T* y, int incy, const T* param) {
  const auto work = [=](Rotation<T> rotation) {
    if (rotation.flag == T(rotation.kIdentity)) return;
    rotation.make_full();
    rotation.apply(n, {x, n, incx}, {y, n, incy});
  };
  return perform(handle, true, n <= 0, work, reinterpret_cast<const Rotation<T>*>(param));
}

template <class T>
Status rotg(Handle handle, T* a, T* b, T* c, T* s) {
  return report(handle, a && b && c && s, [=] {
    const bool a_leads = std::abs(*a) > std::abs(*b);
    const T length = std::copysign(std::hypot(*a, *b), a_leads ? *a : *b);
    *c = length == 0 ? 1 : *a / length;
    *s = length == 0 ? 0 : *b / length;
    *a = length;
    // One number from which both can be recovered.
    *b = a_leads || *c == 0 || length == 0 ? *s : 1 / *c;
  });
}

// Keeps a weight between 2^-24 and 2^24, by scaling its row of the rotation instead.
template <class T>
T rescale(T& weight, Rotation<T>& rotation, T& left, T& right) {
  T total = 1;
  while (weight != 0 && std::isfinite(weight) &&
         (std::abs(weight) <= 0x1p-24 || std::abs(weight) >= 0x1p24)) {
    const T factor = std::abs(weight) > 1 ? 4096 : T(1) / 4096;
    rotation.make_full();
    weight /= factor * factor;
    left *= factor;
    right *= factor;
    total *= factor;
  }
  return total;
}

template <class T>
Status rotmg(Handle handle, T* d1, T* d2, T* x1, const T* y1, T* param) {
  return report(handle, d1 && d2 && x1 && y1 && param, [=] {
    Rotation<T> h{Rotation<T>::kFull, 0, 0, 0, 0};
    const T p1 = *d1 * *x1, p2 = *d2 * *y1, q1 = p1 * *x1, q2 = p2 * *y1;
    if (*d1 >= 0 && p2 == 0) return void(param[0] = h.kIdentity);
    T growth = 0;
    if (*d1 >= 0 && std::abs(q1) > std::abs(q2)) {
      h = {h.kUnitDiagonal, 0, -*y1 / *x1, p2 / p1, 0};
      growth = 1 - h.h12 * h.h21;
    } else if (*d1 >= 0 && q2 >= 0) {
      h = {h.kUnitCorners, p1 / p2, 0, 0, *x1 / *y1};
      growth = 1 + h.h11 * h.h22;
      std::swap(*d1, *d2);
      *x1 = *y1;
    }
    if (growth > 0) {
      *d1 /= growth;
      *d2 /= growth;
      *x1 *= growth * rescale(*d1, h, h.h11, h.h12);
      rescale(*d2, h, h.h21, h.h22);
    } else {
      h = {h.kFull, 0, 0, 0, 0};
      *d1 = *d2 = *x1 = 0;
    }
    h.store(param);
  });
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE
