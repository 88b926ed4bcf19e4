// CUDA's additions to <math.h>, each for double, for float, and with the suffix f.
#pragma once

#include "special.h"

#define CUWHEEL_PRECISION(Real, Wider, name, parameters, ...) \
  template <class = void>                                     \
  Real name parameters(Real) {                                \
    using Wide [[maybe_unused]] = Wider;                      \
    return Real(__VA_ARGS__);                                 \
  }
#define CUWHEEL_SUFFIXED(name, ...)                         \
  CUWHEEL_PRECISION(double, long double, name, __VA_ARGS__) \
  CUWHEEL_PRECISION(float, double, name##f, __VA_ARGS__)
#define CUWHEEL_REAL(name, ...)                  \
  CUWHEEL_SUFFIXED(name, CUWHEEL_X, __VA_ARGS__) \
  CUWHEEL_PRECISION(float, double, name, CUWHEEL_X, __VA_ARGS__)
#define CUWHEEL_X(T) (T x)
#define CUWHEEL_XY(T) (T x, T y)
#define CUWHEEL_XYZ(T) (T x, T y, T z)
#define CUWHEEL_XYZW(T) (T x, T y, T z, T w)
#define CUWHEEL_ARRAY(T) (int count, const T* x)

CUWHEEL_REAL(rsqrt, 1 / sqrt(x))
CUWHEEL_REAL(rcbrt, 1 / cbrt(Wide(x)))
CUWHEEL_REAL(exp10, pow(10.0, x))
CUWHEEL_REAL(sinpi, cuwheel::sin_of_half_turns<double>(x))
CUWHEEL_REAL(cospi, cuwheel::cos_of_half_turns<double>(x))
CUWHEEL_REAL(erfcx, cuwheel::scaled_erfc<Wide>(x))
CUWHEEL_REAL(erfinv, cuwheel::inverse_erf<Wide>(x))
CUWHEEL_REAL(erfcinv, cuwheel::inverse_erfc<Wide>(x))
CUWHEEL_REAL(normcdfinv, 0 - sqrt(Wide(2)) * cuwheel::inverse_erfc(2 * Wide(x)))
CUWHEEL_REAL(normcdf, erfc(-x / sqrt(Wide(2))) / 2)
CUWHEEL_REAL(cyl_bessel_i0, cuwheel::modified_bessel<Wide>(0, x))
CUWHEEL_REAL(cyl_bessel_i1, cuwheel::modified_bessel<Wide>(1, x))
CUWHEEL_SUFFIXED(rhypot, CUWHEEL_XY, 1 / hypot(Wide(x), Wide(y)))
CUWHEEL_SUFFIXED(fdivide, CUWHEEL_XY, x / y)
CUWHEEL_SUFFIXED(norm3d, CUWHEEL_XYZ, cuwheel::length<Wide>(x, y, z, 0))
CUWHEEL_SUFFIXED(rnorm3d, CUWHEEL_XYZ, 1 / cuwheel::length<Wide>(x, y, z, 0))
CUWHEEL_SUFFIXED(norm4d, CUWHEEL_XYZW, cuwheel::length<Wide>(x, y, z, w))
CUWHEEL_SUFFIXED(rnorm4d, CUWHEEL_XYZW, 1 / cuwheel::length<Wide>(x, y, z, w))
#ifdef CUWHEEL_REWRITE  // Other sources are free to call a variable `norm`.
CUWHEEL_SUFFIXED(norm, CUWHEEL_ARRAY, cuwheel::length<Wide>(count, x))
CUWHEEL_SUFFIXED(rnorm, CUWHEEL_ARRAY, 1 / cuwheel::length<Wide>(count, x))
CUWHEEL_FUNCTION(float, j0, (float x), float(j0(double(x))))
CUWHEEL_FUNCTION(float, j1, (float x), float(j1(double(x))))
CUWHEEL_FUNCTION(float, y0, (float x), float(y0(double(x))))
CUWHEEL_FUNCTION(float, y1, (float x), float(y1(double(x))))
CUWHEEL_FUNCTION(float, jn, (int n, float x), float(jn(n, double(x))))
CUWHEEL_FUNCTION(float, yn, (int n, float x), float(yn(n, double(x))))
#endif

#define CUWHEEL_BOTH(name, T, sine, cosine) \
  CUWHEEL_FUNCTION(void, name, (T x, T * s, T * c), void((*s = sine(x), *c = cosine(x))))
CUWHEEL_BOTH(sincos, double, sin, cos)
CUWHEEL_BOTH(sincos, float, sin, cos)
CUWHEEL_BOTH(sincosf, float, sin, cos)
CUWHEEL_BOTH(sincospi, double, sinpi, cospi)
CUWHEEL_BOTH(sincospi, float, sinpif, cospif)
CUWHEEL_BOTH(sincospif, float, sinpif, cospif)

#undef CUWHEEL_BOTH
#undef CUWHEEL_ARRAY
#undef CUWHEEL_XYZW
#undef CUWHEEL_XYZ
#undef CUWHEEL_XY
#undef CUWHEEL_X
#undef CUWHEEL_REAL
#undef CUWHEEL_SUFFIXED
#undef CUWHEEL_PRECISION
