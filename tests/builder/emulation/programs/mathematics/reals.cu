// float and double. An error that is allowed is CUDA's, and one unit more for the C library's own.
#include <cuComplex.h>
#include <math_constants.h>

#include "values.cuh"

#define BOTH(single, wide, name, ...) \
  if constexpr (sizeof(T) == 4) { NEAR(single, name##f(__VA_ARGS__)) } \
  else { NEAR(wide, name(__VA_ARGS__)) }
#define OVERLOADED(single, wide, name, ...) \
  if constexpr (sizeof(T) == 4) { NEAR(single, name##f(__VA_ARGS__)) } \
  NEAR(sizeof(T) == 4 ? single : wide, name(__VA_ARGS__))
#define BESSEL(name, ...) \
  if constexpr (sizeof(T) == 4) { WITHIN(10, bessel, name##f(__VA_ARGS__)) } \
  WITHIN(10, bessel, name(__VA_ARGS__))

template <class T>
__device__ void functions(Out& out, T a) {
  OVERLOADED(0, 0, sqrt, a) OVERLOADED(3, 2, rsqrt, a) OVERLOADED(2, 4, cbrt, a)
  OVERLOADED(2, 2, rcbrt, a)
  OVERLOADED(3, 2, exp, a) OVERLOADED(3, 2, exp2, a) OVERLOADED(3, 2, exp10, a)
  OVERLOADED(2, 2, expm1, a)
  OVERLOADED(2, 2, log, a) OVERLOADED(2, 2, log2, a) OVERLOADED(3, 2, log10, a)
  OVERLOADED(2, 2, log1p, a)
  OVERLOADED(3, 3, sin, a) OVERLOADED(3, 3, cos, a) OVERLOADED(5, 3, tan, a)
  OVERLOADED(2, 3, sinpi, a) OVERLOADED(2, 3, cospi, a)
  OVERLOADED(3, 3, asin, a) OVERLOADED(3, 3, acos, a) OVERLOADED(3, 3, atan, a)
  OVERLOADED(4, 3, sinh, a) OVERLOADED(3, 2, cosh, a) OVERLOADED(3, 2, tanh, a)
  OVERLOADED(4, 4, asinh, a) OVERLOADED(5, 4, acosh, a) OVERLOADED(4, 3, atanh, a)
  OVERLOADED(3, 3, erf, a) OVERLOADED(5, 6, erfc, a) OVERLOADED(3, 6, erfinv, a)
  OVERLOADED(5, 7, erfcinv, a) OVERLOADED(5, 5, erfcx, a)
  OVERLOADED(6, 6, normcdf, a) OVERLOADED(6, 9, normcdfinv, a)
  OVERLOADED(6, 11, tgamma, a)
  WITHIN(7, a > -11 && a < -2 ? 1e-6f : 0, lgamma(a))
  OVERLOADED(7, 7, cyl_bessel_i0, a) OVERLOADED(7, 7, cyl_bessel_i1, a)
  float bessel = sizeof(T) == 4 ? 2.2e-6f : 5e-12f;
  BESSEL(j0, a) BESSEL(j1, a) BESSEL(y0, a) BESSEL(y1, a)
  // Near zero and at infinity, CUDA 13.0 departs from its manual: jn(3, 0) is NaN.
  if (fabs(a) < 1e-19 || isinf(a)) bessel = INFINITY;
  BESSEL(jn, 3, a) BESSEL(yn, 3, a)
  bessel = 0;
  BESSEL(jn, -1, a) BESSEL(yn, -1, a)
  OVERLOADED(0, 0, fabs, a) OVERLOADED(0, 0, floor, a) OVERLOADED(0, 0, ceil, a)
  OVERLOADED(0, 0, trunc, a)
  OVERLOADED(0, 0, round, a) OVERLOADED(0, 0, rint, a) OVERLOADED(0, 0, nearbyint, a)
  OVERLOADED(0, 0, lrint, a) OVERLOADED(0, 0, llrint, a) OVERLOADED(0, 0, lround, a)
  OVERLOADED(0, 0, llround, a)
  OVERLOADED(0, 0, logb, a) OVERLOADED(0, 0, ilogb, a)
  OVERLOADED(0, 0, ldexp, a, -130) OVERLOADED(0, 0, scalbn, a, 0x7fffffff)
  OVERLOADED(0, 0, scalbln, a, -1030)
  EXACT(abs(a)) EXACT(std::llround(a))
  EXACT(bool(isnan(a))) EXACT(bool(isinf(a))) EXACT(bool(isfinite(a))) EXACT(bool(signbit(a)))
  NEAR(5, T(pow(a, 3)))

  T s, c;
  int exponent;
  EXACT(frexp(a, &exponent)) EXACT(exponent) EXACT(modf(a, &s)) EXACT(s)
  NEAR(3, sincos(a, &s, &c), s) NEAR(3, c) NEAR(3, sincospi(a, &s, &c), s) NEAR(3, c)
  if constexpr (sizeof(T) == 4) {
    NEAR(3, sincosf(a, &s, &c), s) NEAR(3, c) NEAR(3, sincospif(a, &s, &c), s) NEAR(3, c)
  }
}

template <class T>
__device__ void pairs(Out& out, T a, T b, T c) {
  EXACT(min(a, b)) EXACT(max(a, b)) EXACT(min(float(a), double(b))) EXACT(std::fmax(a, b))
  OVERLOADED(0, 0, fmin, a, b) OVERLOADED(0, 0, fmax, a, b)
  BOTH(0, 0, fdim, a, b) BOTH(0, 0, copysign, a, b) BOTH(0, 0, nextafter, a, b)
  BOTH(0, 0, fmod, a, b) BOTH(0, 0, remainder, a, b) BOTH(0, 0, fma, a, b, c)
  BOTH(0, 0, fdivide, a, b)
  BOTH(5, 3, pow, a, b) BOTH(4, 3, atan2, a, b) BOTH(4, 3, hypot, a, b) BOTH(3, 2, rhypot, a, b)
  BOTH(4, 3, norm3d, a, b, c) BOTH(3, 2, rnorm3d, a, b, c)
  BOTH(4, 3, norm4d, a, b, c, a) BOTH(3, 2, rnorm4d, a, b, c, a)
  const T all[] = {a, b, c};
  BOTH(4, 4, norm, 3, all) BOTH(4, 4, rnorm, 3, all)
  int quotient = 0;
  EXACT(isnan(remquo(a, b, &quotient)) ? 0 : quotient % 8)
  EXACT(a + b) EXACT(a * b) EXACT(a / b)
}

__device__ void floats(Out& out, float a) {
  ROUNDINGS(__float2int, a) ROUNDINGS(__float2uint, a) ROUNDINGS(__float2ll, a)
  ROUNDINGS(__float2ull, a)
  ROUNDINGS(__frcp, a) ROUNDINGS(__fsqrt, a)
  EXACT(__frsqrt_rn(a)) EXACT(__saturatef(a)) EXACT(__float_as_int(a)) EXACT(__float_as_uint(a))
  const float growing = 3 + fminf(1.2f * fabsf(a), 200), turns = fabsf(a) < 3.2f ? 5e-7f : 2;
  NEAR(growing, __expf(a)) NEAR(3 * growing, __exp10f(a))
  WITHIN(4, 4e-7f, __logf(a)) WITHIN(3, 3e-7f, __log2f(a)) WITHIN(4, 1e-7f, __log10f(a))
  WITHIN(0, turns, __sinf(a)) WITHIN(0, turns, __cosf(a))
  WITHIN(0, fabsf(a) > 1.1f && isfinite(a) ? INFINITY : 2e-6f, __tanf(a)) NEAR(1 << 13, __tanhf(a))
  float s, c;
  WITHIN(0, turns, __sincosf(a, &s, &c), s) WITHIN(0, turns, c)
}

__device__ void float_pairs(Out& out, float a, float b, float c) {
  ROUNDINGS(__fadd, a, b) ROUNDINGS(__fsub, a, b) ROUNDINGS(__fmul, a, b) ROUNDINGS(__fdiv, a, b)
  ROUNDINGS(__fmaf, a, b, c) ROUNDINGS(__fmaf_ieee, a, b, c)
  NEAR(2, __fdividef(a, b))
  NEAR(fabsf(b) < 4 ? 300 : 1e9f, __powf(a, b))
}

__device__ void doubles(Out& out, double a) {
  ROUNDINGS(__double2int, a) ROUNDINGS(__double2uint, a) ROUNDINGS(__double2ll, a)
  ROUNDINGS(__double2ull, a)
  ROUNDINGS(__double2float, a) ROUNDINGS(__drcp, a) ROUNDINGS(__dsqrt, a)
  EXACT(__double_as_longlong(a)) EXACT(__double2hiint(a)) EXACT(__double2loint(a))
}

__device__ void double_pairs(Out& out, double a, double b, double c) {
  ROUNDINGS(__dadd, a, b) ROUNDINGS(__dsub, a, b) ROUNDINGS(__dmul, a, b) ROUNDINGS(__ddiv, a, b)
  ROUNDINGS(__fma, a, b, c)
}

// Whether products are fused is the compiler's choice, so these values have exact ones.
const float kParts[] = {0, -0.f, 1, -2, 0.75f, 5, NAN, INFINITY};

__device__ void complex_numbers(Out& out, float a, float b, float c) {
  const cuComplex x = make_cuComplex(a, b), y = make_cuFloatComplex(c, 3);
  EXACT(cuCrealf(x)) EXACT(cuCimagf(x)) EXACT(cuConjf(x)) EXACT(cuCaddf(x, y)) EXACT(cuCsubf(x, y))
  EXACT(cuCmulf(x, y)) EXACT(cuCfmaf(x, y, x)) WITHIN(4, 2e-7f, cuCdivf(x, y)) NEAR(2, cuCabsf(x))
  const cuDoubleComplex u = cuComplexFloatToDouble(x), v = make_cuDoubleComplex(c, 3);
  EXACT(cuCreal(u)) EXACT(cuCimag(u)) EXACT(cuConj(u)) EXACT(cuCadd(u, v)) EXACT(cuCsub(u, v))
  EXACT(cuCmul(u, v)) EXACT(cuCfma(u, v, u)) WITHIN(4, 4e-16f, cuCdiv(u, v)) NEAR(2, cuCabs(u))
  EXACT(make_cuComplex(a, b)) EXACT(make_cuFloatComplex(a, b)) EXACT(make_cuDoubleComplex(a, b))
  EXACT(cuComplexFloatToDouble(x)) EXACT(cuComplexDoubleToFloat(u))
}

const int kOnce[] = {0};

__device__ void constants(Out& out, int) {
  EXACT(CUDART_INF) EXACT(CUDART_NAN) EXACT(CUDART_ZERO) EXACT(CUDART_NEG_ZERO) EXACT(CUDART_ONE)
  EXACT(CUDART_MIN_DENORM) EXACT(CUDART_TRIG_PLOSS) EXACT(CUDART_DBL2INT_CVT)
  EXACT(CUDART_TWO_TO_23) EXACT(CUDART_TWO_TO_52) EXACT(CUDART_TWO_TO_53) EXACT(CUDART_TWO_TO_54)
  EXACT(CUDART_TWO_TO_M54) EXACT(CUDART_TWO_TO_M1022) EXACT(CUDART_SQRT_HALF)
  EXACT(CUDART_SQRT_HALF_HI) EXACT(CUDART_SQRT_HALF_LO) EXACT(CUDART_SQRT_TWO)
  EXACT(CUDART_THIRD) EXACT(CUDART_TWOTHIRD) EXACT(CUDART_PIO4) EXACT(CUDART_PIO4_HI)
  EXACT(CUDART_PIO4_LO) EXACT(CUDART_PIO2) EXACT(CUDART_PIO2_HI) EXACT(CUDART_PIO2_LO)
  EXACT(CUDART_PI) EXACT(CUDART_PI_HI) EXACT(CUDART_PI_LO) EXACT(CUDART_SQRT_2PI)
  EXACT(CUDART_SQRT_2PI_HI) EXACT(CUDART_SQRT_2PI_LO) EXACT(CUDART_SQRT_PIO2)
  EXACT(CUDART_SQRT_PIO2_HI) EXACT(CUDART_SQRT_PIO2_LO) EXACT(CUDART_SQRT_2OPI) EXACT(CUDART_L2E)
  EXACT(CUDART_L2E_HI) EXACT(CUDART_L2E_LO) EXACT(CUDART_L2T) EXACT(CUDART_LG2)
  EXACT(CUDART_LG2_HI) EXACT(CUDART_LG2_LO) EXACT(CUDART_LGE) EXACT(CUDART_LGE_HI)
  EXACT(CUDART_LGE_LO) EXACT(CUDART_LN2) EXACT(CUDART_LN2_HI) EXACT(CUDART_LN2_LO)
  EXACT(CUDART_LNT) EXACT(CUDART_LNT_HI) EXACT(CUDART_LNT_LO) EXACT(CUDART_LNPI)
  EXACT(CUDART_LN2_X_1024) EXACT(CUDART_LN2_X_1025) EXACT(CUDART_LN2_X_1075)
  EXACT(CUDART_LG2_X_1024) EXACT(CUDART_LG2_X_1075) EXACT(CUDART_3PIO4) EXACT(CUDART_2_OVER_PI)
  EXACT(CUDART_INF_F) EXACT(CUDART_NAN_F) EXACT(CUDART_ZERO_F) EXACT(CUDART_NEG_ZERO_F)
  EXACT(CUDART_ONE_F) EXACT(CUDART_MIN_DENORM_F) EXACT(CUDART_MAX_NORMAL_F)
  EXACT(CUDART_NORM_HUGE_F) EXACT(CUDART_TRIG_PLOSS_F) EXACT(CUDART_REMQUO_BITS_F)
  EXACT(CUDART_REMQUO_MASK_F) EXACT(CUDART_TWO_TO_23_F) EXACT(CUDART_TWO_TO_24_F)
  EXACT(CUDART_TWO_TO_31_F) EXACT(CUDART_TWO_TO_32_F) EXACT(CUDART_TWO_TO_126_F)
  EXACT(CUDART_TWO_TO_M126_F) EXACT(CUDART_SQRT_HALF_F) EXACT(CUDART_SQRT_TWO_F)
  EXACT(CUDART_THIRD_F) EXACT(CUDART_PIO4_F) EXACT(CUDART_PIO2_F) EXACT(CUDART_3PIO4_F)
  EXACT(CUDART_2_OVER_PI_F) EXACT(CUDART_PI_F) EXACT(CUDART_L2E_F) EXACT(CUDART_L2T_F)
  EXACT(CUDART_LG2_F) EXACT(CUDART_LGE_F) EXACT(CUDART_LN2_F) EXACT(CUDART_LNT_F)
  EXACT(CUDART_LNPI_F) EXACT(CUDART_SQRT_2_OVER_PI_F) EXACT(CUDART_SQRT_HALF_HI_F)
  EXACT(CUDART_SQRT_HALF_LO_F)
}

int main() {
  SINGLES(float, functions<float>, kFloats);
  SINGLES(double, functions<double>, kDoubles);
  SINGLES(float, floats, kFloats);
  SINGLES(double, doubles, kDoubles);
  TRIPLES(float, pairs<float>, kFloats, 20);
  TRIPLES(double, pairs<double>, kDoubles, 18);
  TRIPLES(float, float_pairs, kFloats, 20);
  TRIPLES(double, double_pairs, kDoubles, 18);
  TRIPLES(float, complex_numbers, kParts, 8);
  SINGLES(int, constants, kOnce);
  return 0;
}
