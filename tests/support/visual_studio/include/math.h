/* wine's, less the macros that are functions in Microsoft's C++. */
#pragma once
#include <msvcrt/math.h>

#ifdef __cplusplus
#undef isfinite
#undef isinf
#undef isnan
#undef signbit
extern "C++" {
template <class T>
bool isfinite(T value) throw() {
  return _dclass(value) <= 0;
}
template <class T>
bool isinf(T value) throw() {
  return _dclass(value) == FP_INFINITE;
}
template <class T>
bool isnan(T value) throw() {
  return _dclass(value) == FP_NAN;
}
}
#endif
