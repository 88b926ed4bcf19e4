// How the functions of this folder are declared.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include <limits>
#include <type_traits>

#include "../qualifiers.h"

// As a template, it gives way to a C library or a project that has the function too.
#define CUWHEEL_FUNCTION(Result, name, parameters, ...) \
  template <class = void>                               \
  Result name parameters {                              \
    return __VA_ARGS__;                                 \
  }

namespace cuwheel CUWHEEL_PRIVATE {

enum class Rounding { rn, rz, ru, rd };

}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_EACH_ROUNDING(define, ...) \
  define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)
