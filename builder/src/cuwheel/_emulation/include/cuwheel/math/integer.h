// The intrinsics for integers and their bits.
#pragma once

#include "../vectors.h"
#include "conversions.h"
#include "min_max.h"

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }
inline int __mulhi(int a, int b) { return int(int64_t(a) * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return unsigned(uint64_t(a) * b >> 32); }
#ifdef __SIZEOF_INT128__
inline long long __mul64hi(long long a, long long b) { return int64_t(__int128_t(a) * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return uint64_t(__uint128_t(a) * b >> 64);
}
#endif
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) {
  return int(int64_t(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8));
}
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline int __hadd(int a, int b) { return int((int64_t(a) + b) >> 1); }
inline int __rhadd(int a, int b) { return int((int64_t(a) + b + 1) >> 1); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return unsigned((uint64_t(high) << 32 | low) << (by & 31) >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return unsigned((uint64_t(high) << 32 | low) >> (by & 31));
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= unsigned((uint64_t(high) << 32 | low) >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i;
  }
  return result;
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int i = 0; i < 32; i += 8) sum += uint8_t(a >> i) * uint8_t(b >> i);
  return sum;
}
inline int __dp4a(int a, int b, int sum) {
  for (int i = 0; i < 32; i += 8) sum = int(unsigned(sum) + int8_t(a >> i) * int8_t(b >> i));
  return sum;
}

CUWHEEL_FUNCTION(unsigned, __uhadd, (unsigned a, unsigned b), unsigned((uint64_t(a) + b) >> 1))
CUWHEEL_FUNCTION(unsigned, __urhadd, (unsigned a, unsigned b), unsigned((uint64_t(a) + b + 1) >> 1))
CUWHEEL_FUNCTION(unsigned, __funnelshift_lc, (unsigned low, unsigned high, unsigned by),
                 by < 32 ? __funnelshift_l(low, high, by) : low)
CUWHEEL_FUNCTION(unsigned, __funnelshift_rc, (unsigned low, unsigned high, unsigned by),
                 by < 32 ? __funnelshift_r(low, high, by) : high)
CUWHEEL_FUNCTION(unsigned short, __nv_bswap16, (unsigned short x), __builtin_bswap16(x))
CUWHEEL_FUNCTION(unsigned, __nv_bswap32, (unsigned x), __builtin_bswap32(x))
CUWHEEL_FUNCTION(unsigned long long, __nv_bswap64, (unsigned long long x), __builtin_bswap64(x))

// The position of a set bit, counting up or down from `base`.
template <class = void>
unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (!offset) return base < 32 && mask >> base & 1 ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned at = base; at < 32; at += step) {
    if (mask >> at & 1 && !(offset -= step)) return at;
  }
  return ~0u;
}

#define CUWHEEL_DOT_PRODUCTS(T, Halves, Bytes)                                                  \
  CUWHEEL_FUNCTION(T, __dp4a, (Bytes a, Bytes b, T sum),                                        \
                   __dp4a(cuwheel::same_bits<T>(a), cuwheel::same_bits<T>(b), sum))             \
  CUWHEEL_FUNCTION(T, __dp2a_lo, (Halves a, Bytes b, T sum),                                    \
                   T(unsigned(sum) + a.x * b.x + a.y * b.y))                                    \
  CUWHEEL_FUNCTION(T, __dp2a_hi, (Halves a, Bytes b, T sum),                                    \
                   T(unsigned(sum) + a.x * b.z + a.y * b.w))                                    \
  CUWHEEL_FUNCTION(T, __dp2a_lo, (T a, T b, T sum),                                             \
                   __dp2a_lo(cuwheel::same_bits<Halves>(a), cuwheel::same_bits<Bytes>(b), sum)) \
  CUWHEEL_FUNCTION(T, __dp2a_hi, (T a, T b, T sum),                                             \
                   __dp2a_hi(cuwheel::same_bits<Halves>(a), cuwheel::same_bits<Bytes>(b), sum))
CUWHEEL_DOT_PRODUCTS(int, short2, char4)
CUWHEEL_DOT_PRODUCTS(unsigned, ushort2, uchar4)
#undef CUWHEEL_DOT_PRODUCTS
