// The mathematics of a 16-bit float, for small_float.h. It is done in double, which has enough bits
// that the result is rounded correctly.

#define CUWHEEL_UNARY(name, pair, expression)      \
  template <class = void>                          \
  CUWHEEL_H name(CUWHEEL_H a) {                    \
    const float x = cuwheel::widen(a);             \
    return cuwheel::narrow<CUWHEEL_H>(expression); \
  }                                                \
  CUWHEEL_FUNCTION(CUWHEEL_H2, pair, (CUWHEEL_H2 a), {name(a.x), name(a.y)})
#define CUWHEEL_BINARY(name, pair, expression)                 \
  template <class = void>                                      \
  CUWHEEL_H name(CUWHEEL_H a, CUWHEEL_H b) {                   \
    const double x = cuwheel::widen(a), y = cuwheel::widen(b); \
    return cuwheel::narrow<CUWHEEL_H>(expression);             \
  }                                                            \
  CUWHEEL_FUNCTION(CUWHEEL_H2, pair, (CUWHEEL_H2 a, CUWHEEL_H2 b), {name(a.x, b.x), name(a.y, b.y)})
#define CUWHEEL_FUSED(suffix, expression)                                                   \
  template <class = void>                                                                   \
  CUWHEEL_H __hfma##suffix(CUWHEEL_H a, CUWHEEL_H b, CUWHEEL_H c) {                         \
    const double x =                                                                        \
        cuwheel::odd_sum(double(cuwheel::widen(a)) * cuwheel::widen(b), cuwheel::widen(c)); \
    return cuwheel::narrow<CUWHEEL_H>(expression);                                          \
  }                                                                                         \
  CUWHEEL_FUNCTION(CUWHEEL_H2, __hfma2##suffix, (CUWHEEL_H2 a, CUWHEEL_H2 b, CUWHEEL_H2 c), \
                   {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})
#define CUWHEEL_ARITHMETIC(name, expression)        \
  CUWHEEL_BINARY(name, name##2, expression)         \
  CUWHEEL_BINARY(name##_rn, name##2_rn, expression) \
  CUWHEEL_BINARY(name##_sat, name##2_sat, expression > 0 ? min(expression, 1) : 0)
#define CUWHEEL_REAL(name, function) CUWHEEL_UNARY(h##name, h2##name, function(x))
#define CUWHEEL_COMPARISON(name, expression)                                                \
  template <class = void>                                                                   \
  bool __h##name(CUWHEEL_H a, CUWHEEL_H b) {                                                \
    const float x = cuwheel::widen(a), y = cuwheel::widen(b);                               \
    return expression;                                                                      \
  }                                                                                         \
  CUWHEEL_FUNCTION(bool, __hb##name##2, (CUWHEEL_H2 a, CUWHEEL_H2 b),                       \
                   __h##name(a.x, b.x) && __h##name(a.y, b.y))                              \
  CUWHEEL_FUNCTION(CUWHEEL_H2, __h##name##2, (CUWHEEL_H2 a, CUWHEEL_H2 b),                  \
                   CUWHEEL_NAME(__floats2, 2_rn)(__h##name(a.x, b.x), __h##name(a.y, b.y))) \
  CUWHEEL_FUNCTION(unsigned, __h##name##2_mask, (CUWHEEL_H2 a, CUWHEEL_H2 b),               \
                   __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u)
#define CUWHEEL_ORDER(name, expression) \
  CUWHEEL_COMPARISON(name, expression)  \
  CUWHEEL_COMPARISON(name##u, isunordered(x, y) || (expression))

CUWHEEL_ARITHMETIC(__hadd, x + y)
CUWHEEL_ARITHMETIC(__hsub, x - y)
CUWHEEL_ARITHMETIC(__hmul, (x * y))
CUWHEEL_BINARY(__hdiv, __h2div, x / y)
CUWHEEL_BINARY(__hmin, __hmin2, min(x, y))
CUWHEEL_BINARY(__hmax, __hmax2, max(x, y))
CUWHEEL_BINARY(__hmin_nan, __hmin2_nan, isunordered(x, y) ? NAN : min(x, y))
CUWHEEL_BINARY(__hmax_nan, __hmax2_nan, isunordered(x, y) ? NAN : max(x, y))
CUWHEEL_FUSED(, x)
CUWHEEL_FUSED(_sat, x > 0 ? min(x, 1) : 0)
CUWHEEL_FUSED(_relu, x <= 0 ? 0 : x)
CUWHEEL_ORDER(eq, x == y)
CUWHEEL_ORDER(ne, x < y || y < x)
CUWHEEL_ORDER(lt, x < y)
CUWHEEL_ORDER(le, x <= y)
CUWHEEL_ORDER(gt, x > y)
CUWHEEL_ORDER(ge, x >= y)
CUWHEEL_UNARY(__hneg, __hneg2, -x)
CUWHEEL_UNARY(__habs, __habs2, fabsf(x))
CUWHEEL_REAL(sqrt, sqrtf)
CUWHEEL_REAL(rsqrt, rsqrtf)
CUWHEEL_REAL(rcp, __frcp_rn)
CUWHEEL_REAL(exp, expf)
CUWHEEL_REAL(exp2, exp2f)
CUWHEEL_REAL(exp10, exp10f)
CUWHEEL_REAL(log, logf)
CUWHEEL_REAL(log2, log2f)
CUWHEEL_REAL(log10, log10f)
CUWHEEL_REAL(sin, sinf)
CUWHEEL_REAL(cos, cosf)
CUWHEEL_REAL(tanh, tanhf)
CUWHEEL_REAL(tanh_approx, tanhf)
CUWHEEL_REAL(floor, floorf)
CUWHEEL_REAL(ceil, ceilf)
CUWHEEL_REAL(trunc, truncf)
CUWHEEL_REAL(rint, rintf)

CUWHEEL_FUNCTION(bool, __hisnan, (CUWHEEL_H a), isnan(cuwheel::widen(a)))
CUWHEEL_FUNCTION(int, __hisinf, (CUWHEEL_H a), isinf(cuwheel::widen(a)) ? (a.x >> 15 ? -1 : 1) : 0)
CUWHEEL_FUNCTION(CUWHEEL_H2, __hisnan2, (CUWHEEL_H2 a), __hneu2(a, a))
CUWHEEL_FUNCTION(CUWHEEL_H2, __hcmadd, (CUWHEEL_H2 a, CUWHEEL_H2 b, CUWHEEL_H2 c),
                 {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),
                  __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})

#undef CUWHEEL_ORDER
#undef CUWHEEL_COMPARISON
#undef CUWHEEL_REAL
#undef CUWHEEL_ARITHMETIC
#undef CUWHEEL_FUSED
#undef CUWHEEL_BINARY
#undef CUWHEEL_UNARY
