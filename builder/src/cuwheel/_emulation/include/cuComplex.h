// Complex numbers as pairs.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "cuda_runtime.h"

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// Division scales both operands, so that the square of the divisor cannot overflow.
#define CUWHEEL_COMPLEX(C, T, f)                                                          \
  inline C make_##C(T real, T imaginary) { return {real, imaginary}; }                    \
  inline T cuCreal##f(C a) { return a.x; }                                                \
  inline T cuCimag##f(C a) { return a.y; }                                                \
  inline T cuCabs##f(C a) { return isunordered(a.x, a.y) ? NAN : hypot(a.x, a.y); }       \
  inline C cuConj##f(C a) { return {a.x, -a.y}; }                                         \
  inline C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; }                         \
  inline C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; }                         \
  inline C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  inline C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }             \
  inline C cuCdiv##f(C a, C b) {                                                          \
    const T scale = fabs(b.x) + fabs(b.y), x = b.x / scale, y = b.y / scale;              \
    const C product = cuCmul##f({a.x / scale, a.y / scale}, {x, -y});                     \
    return {product.x / (x * x + y * y), product.y / (x * x + y * y)};                    \
  }
CUWHEEL_COMPLEX(cuFloatComplex, float, f)
CUWHEEL_COMPLEX(cuDoubleComplex, double, )
#undef CUWHEEL_COMPLEX

inline cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return {a.x, a.y}; }
inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return {float(a.x), float(a.y)}; }

#endif
