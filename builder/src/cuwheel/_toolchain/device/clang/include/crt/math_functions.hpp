// Under _WIN32, CUDA defines the functions that an old MSVC lacked. mingw-w64 has all but one.
#ifndef CUWHEEL_HOST_ISINF
#define CUWHEEL_HOST_ISINF
static inline int __isinf(double x) { return __builtin_isinf(x); }
#endif

#pragma push_macro("_WIN32")
#undef _WIN32
#include_next <crt/math_functions.hpp>
#pragma pop_macro("_WIN32")
