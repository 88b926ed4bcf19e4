// The floats of 16 and 8 bits.
#include <cuda_fp8.h>

#include "values.cuh"

#define UNARY(ulps, name) NEAR(ulps, h##name(x)) NEAR(ulps, h2##name(p))
#define INTEGERS(half) \
  ROUNDINGS(__##half##2short, x) ROUNDINGS(__##half##2ushort, x) ROUNDINGS(__##half##2int, x) \
  ROUNDINGS(__##half##2uint, x) ROUNDINGS(__##half##2ll, x) ROUNDINGS(__##half##2ull, x) \
  EXACT(__##half##2char_rz(x)) EXACT(__##half##2uchar_rz(x))
#define CASTS(half) \
  EXACT(__ushort_as_##half(a)) EXACT(__short_as_##half(a)) EXACT(__##half##_as_short(x)) \
  EXACT(__##half##_as_ushort(x)) EXACT(__##half##2float(x)) EXACT(__##half##22float2(p)) \
  EXACT(__##half##2##half##2(x)) EXACT(make_##half##2(x, p.y)) EXACT(__halves2##half##2(x, p.y)) \
  EXACT(__low2##half(p)) EXACT(__high2##half(p)) EXACT(__low2##half##2(p)) \
  EXACT(__high2##half##2(p)) \
  EXACT(__lows2##half##2(p, -p)) EXACT(__highs2##half##2(p, -p))
#define CONSTANTS(F) \
  EXACT(CUDART_ZERO_##F) EXACT(CUDART_NEG_ZERO_##F) EXACT(CUDART_MIN_DENORM_##F) \
  EXACT(CUDART_ONE_##F) \
  EXACT(CUDART_MAX_NORMAL_##F) EXACT(CUDART_INF_##F) EXACT(CUDART_NAN_##F)
#define FP8(name, ...) \
  EXACT(__nv_cvt_##name(__VA_ARGS__, __NV_NOSAT, __NV_E4M3)) \
  EXACT(__nv_cvt_##name(__VA_ARGS__, __NV_SATFINITE, __NV_E4M3)) \
  EXACT(__nv_cvt_##name(__VA_ARGS__, __NV_NOSAT, __NV_E5M2)) \
  EXACT(__nv_cvt_##name(__VA_ARGS__, __NV_SATFINITE, __NV_E5M2))

template <class H, class H2>
__device__ void functions(Out& out, H x, H2 p) {
  UNARY(0, floor) UNARY(0, ceil) UNARY(0, trunc) UNARY(0, rint)
  UNARY(1, sqrt) UNARY(1, rsqrt) UNARY(1, rcp) UNARY(1, exp) UNARY(1, exp2) UNARY(1, exp10)
  UNARY(1, log) UNARY(1, log2) UNARY(1, log10) UNARY(1, sin) UNARY(1, cos) UNARY(1, tanh)
  UNARY(2, tanh_approx)
  EXACT(__hneg(x)) EXACT(__hneg2(p)) EXACT(__habs(x)) EXACT(__habs2(p)) EXACT(-x) EXACT(+p)
  EXACT(__hisnan(x)) EXACT(__hisnan2(p)) EXACT(__hisinf(x))
  EXACT(__low2float(p)) EXACT(__high2float(p)) EXACT(__lowhigh2highlow(p))
  EXACT(float(x)) EXACT(bool(x)) EXACT((signed char)x) EXACT((unsigned char)x) EXACT(short(x))
  EXACT((unsigned short)x) EXACT(int(x)) EXACT(unsigned(x)) EXACT(Long(x)) EXACT(ULong(x))
  const short implicit = x;
  EXACT(implicit)
  volatile H stored;
  stored = x;
  const H loaded = stored;
  EXACT(loaded) EXACT(x++) EXACT(x) EXACT(--p)
}

__device__ void halves(Out& out, unsigned short a) {
  const __half x = __half_raw{a};
  const __half2 p = __half2_raw{a, 0x4200};
  functions(out, x, p);
  INTEGERS(half) CASTS(half) CONSTANTS(FP16) EXACT(__nv_bfloat16(x))
  FP8(halfraw_to_fp8, x) FP8(halfraw2_to_fp8x2, p)
}

__device__ void brains(Out& out, unsigned short a) {
  const __nv_bfloat16 x = __nv_bfloat16_raw{a};
  const __nv_bfloat162 p = __nv_bfloat162_raw{a, 0x4040};
  functions(out, x, p);
  INTEGERS(bfloat16) CASTS(bfloat16) CONSTANTS(BF16) EXACT(__half(x))
  FP8(bfloat16raw_to_fp8, x) FP8(bfloat16raw2_to_fp8x2, p)
}

#define BINARY(name, suffix) EXACT(name##suffix(x, y)) EXACT(name##2##suffix(p, q))
#define ARITHMETIC(name) BINARY(name, ) BINARY(name, _rn) BINARY(name, _sat)
#define FUSED(suffix) EXACT(__hfma##suffix(x, y, z)) EXACT(__hfma2##suffix(p, q, r))
#define COMPARISON(name) BINARY(__h##name, ) EXACT(__hb##name##2(p, q)) \
  EXACT(__h##name##2_mask(p, q))
#define ORDER(name) COMPARISON(name) COMPARISON(name##u)
#define OPERATOR(op) EXACT(x op y) EXACT(p op q)

template <class H, class H2>
__device__ void pairs(Out& out, H x, H y, H z) {
  const H2 p(x, y), q(y, z), r(z, x);
  ARITHMETIC(__hadd) ARITHMETIC(__hsub) ARITHMETIC(__hmul) EXACT(__hdiv(x, y)) EXACT(__h2div(p, q))
  BINARY(__hmin, ) BINARY(__hmax, ) BINARY(__hmin, _nan) BINARY(__hmax, _nan)
  FUSED() FUSED(_sat) FUSED(_relu) EXACT(__hcmadd(p, q, r))
  ORDER(eq) ORDER(ne) ORDER(lt) ORDER(le) ORDER(gt) ORDER(ge)
  OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/) OPERATOR(==) OPERATOR(!=) OPERATOR(<)
  OPERATOR(<=) OPERATOR(>) OPERATOR(>=)
  EXACT(z -= x)
}
__device__ void half_pairs(Out& out, unsigned short a, unsigned short b, unsigned short c) {
  pairs<__half, __half2>(out, __half_raw{a}, __half_raw{b}, __half_raw{c});
}
__device__ void brain_pairs(Out& out, unsigned short a, unsigned short b, unsigned short c) {
  using Raw = __nv_bfloat16_raw;
  pairs<__nv_bfloat16, __nv_bfloat162>(out, Raw{a}, Raw{b}, Raw{c});
}

#define FROM(name, ...) ROUNDINGS(__##name##2half, __VA_ARGS__) \
  ROUNDINGS(__##name##2bfloat16, __VA_ARGS__) \
  EXACT(__half(__VA_ARGS__)) EXACT(__nv_bfloat16(__VA_ARGS__))
#define FLOATS(half) \
  EXACT(__float2##half(a)) EXACT(__float2##half##2_rn(a)) EXACT(__floats2##half##2_rn(a, 3)) \
  EXACT(__float22##half##2_rn(make_float2(3, a)))

__device__ void from_floats(Out& out, float a) {
  FROM(float, a) FLOATS(half) FLOATS(bfloat16)
  FP8(float_to_fp8, a) FP8(float2_to_fp8x2, make_float2(a, 3))
  EXACT(__nv_fp8_e4m3(a).__x) EXACT(__nv_fp8_e5m2(a).__x)
  EXACT(__nv_fp8x2_e4m3(make_float2(1, a)).__x)
  EXACT(__nv_fp8x4_e5m2(make_float4(1, 2, a, -a)).__x)
  EXACT(float4(__nv_fp8x4_e4m3(make_float4(1, 2, a, 3))).z)
}
__device__ void from_doubles(Out& out, double a) {
  EXACT(__double2half(a)) EXACT(__double2bfloat16(a)) EXACT(__half(a)) EXACT(__nv_bfloat16(a))
  FP8(double_to_fp8, a) FP8(double2_to_fp8x2, make_double2(a, 3))
}
__device__ void from_words(Out& out, unsigned a) {
  FROM(short, short(a)) FROM(ushort, (unsigned short)a) FROM(int, int(a)) FROM(uint, a)
  EXACT(__nv_fp8_e4m3(int(a)).__x) EXACT(__nv_fp8_e5m2(a).__x)
}
__device__ void from_longs(Out& out, ULong a) { FROM(ll, Long(a)) FROM(ull, a) }

template <class T>
__device__ void widen(Out& out, __nv_fp8_interpretation_t format, unsigned char bits) {
  T x;
  x.__x = bits;
  EXACT(__half(__nv_cvt_fp8_to_halfraw(bits, format)))
  EXACT(__half2(__nv_cvt_fp8x2_to_halfraw2(bits << 8 | 1, format)))
  EXACT(float(x)) EXACT(__nv_bfloat16(x)) EXACT(bool(x)) EXACT((unsigned char)x)
  EXACT(short(x)) EXACT(Long(x))
}
__device__ void bytes(Out& out, unsigned char a) {
  widen<__nv_fp8_e4m3>(out, __NV_E4M3, a);
  widen<__nv_fp8_e5m2>(out, __NV_E5M2, a);
}

int main() {
  SINGLES(unsigned short, halves, kHalves);
  SINGLES(unsigned short, brains, kBrains);
  TRIPLES(unsigned short, half_pairs, kHalves, 16);
  TRIPLES(unsigned short, brain_pairs, kBrains, 16);
  SINGLES(float, from_floats, kFloats);
  SINGLES(double, from_doubles, kDoubles);
  SINGLES(unsigned, from_words, kWords);
  SINGLES(ULong, from_longs, kLongs);
  static unsigned char every_byte[256];
  for (int i = 0; i < 256; ++i) every_byte[i] = i;
  SINGLES(unsigned char, bytes, every_byte);
  return 0;
}
