// The module's __device__, __constant__ and __managed__ variables, other than templates.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <utility>

#include "qualifiers.h"

namespace cuwheel CUWHEEL_PRIVATE {

// The rewriter defines one after each.
struct Variable {
  static inline const Variable* last = nullptr;
  uintptr_t start;
  size_t bytes;
  const char* name;
  const Variable* earlier;

  Variable(const volatile void* address, size_t size, const char* its_name)
      : start(uintptr_t(address)),
        bytes(size),
        name(its_name),
        earlier(std::exchange(last, this)) {}

  static const Variable* holding(const volatile void* address) {
    const Variable* each = last;
    while (each && uintptr_t(address) - each->start >= each->bytes) each = each->earlier;
    return each;
  }
};

}  // namespace cuwheel CUWHEEL_PRIVATE
