// The conversions of a 16-bit float, for small_float.h. CUWHEEL_NAME puts its name between two
// parts.

#define CUWHEEL_FROM(mode, name, T)                                \
  inline CUWHEEL_H CUWHEEL_NAME(__##name##2, _##mode)(T a) {       \
    return cuwheel::narrow<CUWHEEL_H>(a, cuwheel::Rounding::mode); \
  }
#define CUWHEEL_TO(mode, name, T)                                              \
  inline T CUWHEEL_NAME(__, 2##name##_##mode)(CUWHEEL_H a) {                   \
    return cuwheel::to_integer<T>(cuwheel::widen(a), cuwheel::Rounding::mode); \
  }
#define CUWHEEL_INTEGER(name, T)               \
  CUWHEEL_EACH_ROUNDING(CUWHEEL_FROM, name, T) \
  CUWHEEL_EACH_ROUNDING(CUWHEEL_TO, name, T)
CUWHEEL_EACH_ROUNDING(CUWHEEL_FROM, float, float)
CUWHEEL_INTEGER(short, short)
CUWHEEL_INTEGER(ushort, unsigned short)
CUWHEEL_INTEGER(int, int)
CUWHEEL_INTEGER(uint, unsigned)
CUWHEEL_INTEGER(ll, long long)
CUWHEEL_INTEGER(ull, unsigned long long)
CUWHEEL_TO(rz, char, signed char)
CUWHEEL_TO(rz, uchar, unsigned char)
#undef CUWHEEL_INTEGER
#undef CUWHEEL_TO
#undef CUWHEEL_FROM

#define CUWHEEL_CAST(Result, before, after, parameters, ...) \
  inline Result CUWHEEL_NAME(before, after) parameters { return __VA_ARGS__; }
#define CUWHEEL_CASTS(H, H2)                                                                  \
  CUWHEEL_CAST(H, __float2, , (float a), cuwheel::narrow<H>(a))                               \
  CUWHEEL_CAST(H, __double2, , (double a), cuwheel::narrow<H>(a))                             \
  CUWHEEL_CAST(H, __short_as_, , (short a), cuwheel::same_bits<H>(a))                         \
  CUWHEEL_CAST(H, __ushort_as_, , (unsigned short a), cuwheel::same_bits<H>(a))               \
  CUWHEEL_CAST(H, __low2, , (H2 a), a.x)                                                      \
  CUWHEEL_CAST(H, __high2, , (H2 a), a.y)                                                     \
  CUWHEEL_CAST(float, __, 2float, (H a), cuwheel::widen(a))                                   \
  CUWHEEL_CAST(short, __, _as_short, (H a), short(a.x))                                       \
  CUWHEEL_CAST(unsigned short, __, _as_ushort, (H a), a.x)                                    \
  CUWHEEL_CAST(float2, __, 22float2, (H2 a), {cuwheel::widen(a.x), cuwheel::widen(a.y)})      \
  CUWHEEL_CAST(H2, make_, 2, (H a, H b), {a, b})                                              \
  CUWHEEL_CAST(H2, __halves2, 2, (H a, H b), {a, b})                                          \
  CUWHEEL_CAST(H2, __float2, 2_rn, (float a), {cuwheel::narrow<H>(a), cuwheel::narrow<H>(a)}) \
  CUWHEEL_CAST(H2, __floats2, 2_rn, (float a, float b),                                       \
               {cuwheel::narrow<H>(a), cuwheel::narrow<H>(b)})                                \
  CUWHEEL_CAST(H2, __float22, 2_rn, (float2 a),                                               \
               {cuwheel::narrow<H>(a.x), cuwheel::narrow<H>(a.y)})                            \
  CUWHEEL_CAST(H2, __low2, 2, (H2 a), {a.x, a.x})                                             \
  CUWHEEL_CAST(H2, __high2, 2, (H2 a), {a.y, a.y})                                            \
  CUWHEEL_CAST(H2, __lows2, 2, (H2 a, H2 b), {a.x, b.x})                                      \
  CUWHEEL_CAST(H2, __highs2, 2, (H2 a, H2 b), {a.y, b.y})
CUWHEEL_CASTS(CUWHEEL_H, CUWHEEL_H2)
#undef CUWHEEL_CASTS
#undef CUWHEEL_CAST

inline float __low2float(CUWHEEL_H2 a) { return cuwheel::widen(a.x); }
inline float __high2float(CUWHEEL_H2 a) { return cuwheel::widen(a.y); }
inline CUWHEEL_H2 __lowhigh2highlow(CUWHEEL_H2 a) { return {a.y, a.x}; }
