// The 8-bit floats E4M3 and E5M2, which have conversions and no arithmetic.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__
#pragma GCC system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

// After the largest number, E4M3 has its NaN, and E5M2 its infinity.
inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                 __nv_fp8_interpretation_t format) {
  const bool is_e4m3 = format == __NV_E4M3;
  const unsigned sign = signbit(x) ? 0x80 : 0;
  if (x != x) return sign | 0x7e | is_e4m3 | (__double_as_longlong(x) >> 50 & 1);
  const uint64_t size = is_e4m3 ? cuwheel::encode_size<4, 3>(x) : cuwheel::encode_size<5, 2>(x);
  const unsigned limit = (is_e4m3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
  return __nv_fp8_storage_t(sign | min(size, limit));
}

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2) return __float2half(__half2float(__ushort_as_half(x << 8)));
  if ((x & 0x7f) == 0x7f) return CUDART_NAN_FP16;
  return __float2half(256 * __half2float(__ushort_as_half((x & 0x80) << 8 | (x & 0x7f) << 7)));
}
inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                              __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(x & 255, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define CUWHEEL_SINGLE(name, T, value)                                                   \
  inline __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T x, __nv_saturation_t saturation,  \
                                                     __nv_fp8_interpretation_t format) { \
    return isnan(value) ? 0x7f : __nv_cvt_double_to_fp8(value, saturation, format);      \
  }
#define CUWHEEL_PAIR(name, T)                                                                 \
  inline __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(T x, __nv_saturation_t saturation,  \
                                                          __nv_fp8_interpretation_t format) { \
    return __nv_cvt_##name##_to_fp8({x.x}, saturation, format) |                              \
           __nv_cvt_##name##_to_fp8({x.y}, saturation, format) << 8;                          \
  }
CUWHEEL_SINGLE(float, float, x)
CUWHEEL_SINGLE(halfraw, __half_raw, __half2float(x))
CUWHEEL_SINGLE(bfloat16raw, __nv_bfloat16_raw, __bfloat162float(x))
CUWHEEL_PAIR(double, double2)
CUWHEEL_PAIR(float, float2)
CUWHEEL_PAIR(halfraw, __half2_raw)
CUWHEEL_PAIR(bfloat16raw, __nv_bfloat162_raw)
#undef CUWHEEL_PAIR
#undef CUWHEEL_SINGLE

namespace cuwheel_numbers {

template <__nv_fp8_interpretation_t Format>
struct Fp8 {
  __nv_fp8_storage_t __x;

  Fp8() = default;
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  explicit Fp8(T x) : __x(__nv_cvt_double_to_fp8(double(x), __NV_SATFINITE, Format)) {}
  explicit Fp8(float x) : __x(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, Format)) {}
  explicit Fp8(__half x) : Fp8(__half2float(x)) {}
  explicit Fp8(__nv_bfloat16 x) : Fp8(__bfloat162float(x)) {}

  explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, Format); }
  explicit operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  explicit operator T() const {
    const float x = __half2float(__nv_cvt_fp8_to_halfraw(__x, Format));
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, bool>) {
      return T(x);
    } else {
      return cuwheel::saturate<T>(x);
    }
  }
};

template <__nv_fp8_interpretation_t Format>
struct Fp8x2 {
  __nv_fp8x2_storage_t __x;

  Fp8x2() = default;
  explicit Fp8x2(double2 x) : __x(__nv_cvt_double2_to_fp8x2(x, __NV_SATFINITE, Format)) {}
  explicit Fp8x2(float2 x) : __x(__nv_cvt_float2_to_fp8x2(x, __NV_SATFINITE, Format)) {}
  explicit Fp8x2(__half2 x) : Fp8x2(__half22float2(x)) {}
  explicit Fp8x2(__nv_bfloat162 x) : Fp8x2(__bfloat1622float2(x)) {}

  explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, Format); }
  explicit operator float2() const { return __half22float2(operator __half2()); }
};

template <__nv_fp8_interpretation_t Format>
struct Fp8x4 {
  __nv_fp8x4_storage_t __x;

  Fp8x4() = default;
  template <class Pair>
  explicit Fp8x4(Pair low, Pair high)
      : __x(Fp8x2<Format>(low).__x | unsigned(Fp8x2<Format>(high).__x) << 16) {}
  explicit Fp8x4(float4 x) : Fp8x4(float2{x.x, x.y}, float2{x.z, x.w}) {}
  template <class Four, class = decltype(Four::w)>
  explicit Fp8x4(Four x) : Fp8x4(double2{x.x, x.y}, double2{x.z, x.w}) {}

  explicit operator float4() const {
    const float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, Format));
    const float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x >> 16, Format));
    return {low.x, low.y, high.x, high.y};
  }
};

}  // namespace cuwheel_numbers

// Not aliases, because projects declare these ahead as structs.
#define CUWHEEL_FORMATS(name, Base)                       \
  struct name##_e4m3 : cuwheel_numbers::Base<__NV_E4M3> { \
    using Base::Base;                                     \
  };                                                      \
  struct name##_e5m2 : cuwheel_numbers::Base<__NV_E5M2> { \
    using Base::Base;                                     \
  };
CUWHEEL_FORMATS(__nv_fp8, Fp8)
CUWHEEL_FORMATS(__nv_fp8x2, Fp8x2)
CUWHEEL_FORMATS(__nv_fp8x4, Fp8x4)
#undef CUWHEEL_FORMATS

#endif
