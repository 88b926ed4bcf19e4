#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <string>

#include "core/errors.h"

namespace ck {

constexpr std::align_val_t kCacheLine{64};

struct AlignedDelete {
  void operator()(float* data) const { ::operator delete(data, kCacheLine); }
};

using AlignedFloats = std::unique_ptr<float[], AlignedDelete>;

// Uninitialised host memory in which vector loads do not straddle cache lines.
inline AlignedFloats allocate_floats(std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  void* data = ::operator new(bytes, kCacheLine, std::nothrow);
  if (!data) {
    throw OutOfMemoryError("cannot allocate " + std::to_string(bytes >> 20) +
                           " MiB of host memory. Free some, or use fewer vectors.");
  }
  return AlignedFloats(static_cast<float*>(data));
}

}  // namespace ck
