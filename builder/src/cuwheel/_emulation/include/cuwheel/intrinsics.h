// The functions that CUDA adds to the C library's.
#pragma once

#include "math/conversions.h"
#include "math/fast.h"
#include "math/integer.h"
#include "math/min_max.h"
#include "math/real.h"
#include "math/rounded.h"
#include "math/simd.h"
#ifdef CUWHEEL_REWRITE
#include "math/c_library.h"
#include "math/operators.h"
#endif

// Hints for the GPU's caches. Those that bypass one must see what other cores have written.
#define CUWHEEL_LOAD(name, fresh)                                                                \
  template <class T>                                                                             \
  T name(const T* address) {                                                                     \
    if (fresh) asm volatile("" ::: "memory");                                                    \
    if constexpr (fresh && std::is_scalar_v<T>) return *static_cast<const volatile T*>(address); \
    return *address;                                                                             \
  }
#define CUWHEEL_STORE(name)                          \
  template <class T>                                 \
  void name(T* address, std::remove_cv_t<T> value) { \
    *address = value;                                \
  }
CUWHEEL_LOAD(__ldg, false)
CUWHEEL_LOAD(__ldca, false)
CUWHEEL_LOAD(__ldcs, false)
CUWHEEL_LOAD(__ldlu, false)
CUWHEEL_LOAD(__ldcg, true)
CUWHEEL_LOAD(__ldcv, true)
CUWHEEL_STORE(__stwb)
CUWHEEL_STORE(__stcg)
CUWHEEL_STORE(__stcs)
CUWHEEL_STORE(__stwt)
#undef CUWHEEL_STORE
#undef CUWHEEL_LOAD

#ifndef __clang__
#define __builtin_assume(claim) void(0)
#endif
