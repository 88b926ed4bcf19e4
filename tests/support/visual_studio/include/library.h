// The little of the C++ library that CUDA's own headers require. Each standard name includes this.
#pragma once
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void* __cdecl operator new(size_t);
void __cdecl operator delete(void*) noexcept;

namespace std {
using ::ptrdiff_t;
using ::size_t;
template <bool, class T>
using enable_if_t = T;
template <class>
constexpr bool is_arithmetic_v = true;
template <class, class>
using _Common_float_type_t = double;
template <class T>
struct remove_reference {
  using type = T;
};
template <class T>
struct remove_reference<T&> {
  using type = T;
};
template <class T>
constexpr T&& forward(typename remove_reference<T>::type& value) noexcept {
  return static_cast<T&&>(value);
}
}  // namespace std
