// Conversions between types that are known only at run time. Each pair of types has one small loop,
// which keeps the code that walks the arrays from being compiled for every pair.
#pragma once

#include "core/runtime/dtype.h"
#include "core/runtime/layout.h"

namespace ck::cpu {

// Steps count elements.
using CastRun = void (*)(void* to, Index to_step, const void* from, Index from_step, Index count);

CastRun cast_run(DType to, DType from);

inline const void* item_at(const void* data, DType dtype, Index at) {
  return static_cast<const char*>(data) + at * static_cast<Index>(item_size(dtype));
}

inline void* item_at(void* data, DType dtype, Index at) {
  return static_cast<char*>(data) + at * static_cast<Index>(item_size(dtype));
}

}  // namespace ck::cpu
