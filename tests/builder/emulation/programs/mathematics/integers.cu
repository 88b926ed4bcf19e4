// The integer intrinsics.
#include "values.cuh"

__device__ void words(Out& out, unsigned a) {
  const int i = a;
  EXACT(__popc(a)) EXACT(__clz(i)) EXACT(__ffs(i)) EXACT(__brev(a)) EXACT(abs(i)) EXACT(abs(i) < 0)
  EXACT(Long(abs(i))) EXACT(__nv_bswap16(a)) EXACT(__nv_bswap32(a))
  ROUNDINGS(__int2float, i) ROUNDINGS(__uint2float, a)
  EXACT(__int2double_rn(i)) EXACT(__uint2double_rn(a)) EXACT(float(i)) EXACT(float(a))
  EXACT(__int_as_float(i)) EXACT(__uint_as_float(a)) EXACT(__hiloint2double(i, ~i))
}

__device__ void longs(Out& out, ULong a) {
  const Long i = a;
  EXACT(__popcll(a)) EXACT(__clzll(i)) EXACT(__ffsll(i)) EXACT(__brevll(a)) EXACT(__nv_bswap64(a))
  EXACT(llabs(i)) EXACT(labs(i)) EXACT(abs(i)) EXACT(__longlong_as_double(i))
  ROUNDINGS(__ll2float, i) ROUNDINGS(__ull2float, a) ROUNDINGS(__ll2double, i)
  ROUNDINGS(__ull2double, a)
}

__device__ void word_pairs(Out& out, unsigned a, unsigned b, unsigned c) {
  const int i = a, j = b, k = c;
  EXACT(min(i, j)) EXACT(max(i, j)) EXACT(min(i, b)) EXACT(max(a, j)) EXACT(umin(a, b))
  EXACT(umax(a, b))
  EXACT(min(short(i), short(j)))
  EXACT(__mulhi(i, j)) EXACT(__umulhi(a, b)) EXACT(__mul24(i, j)) EXACT(__umul24(a, b))
  EXACT(__sad(i, j, c)) EXACT(__usad(a, b, c))
  EXACT(__hadd(i, j)) EXACT(__rhadd(i, j)) EXACT(__uhadd(a, b)) EXACT(__urhadd(a, b))
  EXACT(__funnelshift_l(a, c, b)) EXACT(__funnelshift_lc(a, c, b))
  EXACT(__funnelshift_r(a, c, b)) EXACT(__funnelshift_rc(a, c, b))
  EXACT(__byte_perm(a, c, b)) EXACT(__fns(a, b % 32, k % 5)) EXACT(__fns(a, c % 32, j % 40))
  EXACT(__dp4a(i, j, k)) EXACT(__dp4a(a, b, c))
  EXACT(__dp2a_lo(i, j, k)) EXACT(__dp2a_lo(a, b, c)) EXACT(__dp2a_hi(i, j, k))
  EXACT(__dp2a_hi(a, b, c))
  EXACT(__dp4a(make_char4(i, j, k, 1), make_char4(j, k, i, -2), k))
  EXACT(__dp2a_hi(make_ushort2(a, b), make_uchar4(1, 2, b, c), c))
}

__device__ void long_pairs(Out& out, ULong a, ULong b, ULong) {
  const Long i = a, j = b;
  EXACT(min(i, b)) EXACT(max(i, j)) EXACT(llmin(i, j)) EXACT(llmax(i, j)) EXACT(ullmin(a, b))
  EXACT(ullmax(a, b))
  EXACT(__mul64hi(i, j)) EXACT(__umul64hi(a, b))
}

#define WIDTHS(name, ...) EXACT(name##2(__VA_ARGS__)) EXACT(name##4(__VA_ARGS__))
#define SIGNS(name) WIDTHS(name##s, a, b) WIDTHS(name##u, a, b)
#define ORDER(name) SIGNS(__vset##name) SIGNS(__vcmp##name)
#define OF_THREE(name) \
  EXACT(name##_s32(a, b, c)) EXACT(name##_u32(a, b, c)) EXACT(name##_s32_relu(a, b, c)) \
  EXACT(name##_s16x2(a, b, c)) EXACT(name##_u16x2(a, b, c)) EXACT(name##_s16x2_relu(a, b, c))
#define PICKS(pick) \
  OF_THREE(__vi##pick##3) OF_THREE(__viadd##pick) \
  EXACT(__vi##pick##_s32_relu(a, b)) EXACT(__vi##pick##_s16x2_relu(a, b)) \
  EXACT(__vib##pick##_s32(a, b, &low)) EXACT(low) EXACT(__vib##pick##_u32(a, b, &low)) EXACT(low) \
  EXACT(__vib##pick##_s16x2(a, b, &high, &low)) EXACT(2 * high + low) \
  EXACT(__vib##pick##_u16x2(a, b, &high, &low)) EXACT(2 * high + low)

__device__ void lanes(Out& out, unsigned a, unsigned b, unsigned c) {
  WIDTHS(__vabs, a) WIDTHS(__vabsss, a) WIDTHS(__vneg, a) WIDTHS(__vnegss, a)
  WIDTHS(__vadd, a, b) WIDTHS(__vaddss, a, b) WIDTHS(__vaddus, a, b) WIDTHS(__vhaddu, a, b)
  WIDTHS(__vsub, a, b) WIDTHS(__vsubss, a, b) WIDTHS(__vsubus, a, b)
  WIDTHS(__vseteq, a, b) WIDTHS(__vsetne, a, b) WIDTHS(__vcmpeq, a, b) WIDTHS(__vcmpne, a, b)
  SIGNS(__vavg) SIGNS(__vabsdiff) SIGNS(__vsad) SIGNS(__vmin) SIGNS(__vmax)
  ORDER(lt) ORDER(le) ORDER(gt) ORDER(ge)
  bool high, low;
  PICKS(min) PICKS(max)
}

int main() {
  SINGLES(unsigned, words, kWords);
  SINGLES(ULong, longs, kLongs);
  TRIPLES(unsigned, word_pairs, kWords, 20);
  TRIPLES(ULong, long_pairs, kLongs, 16);
  TRIPLES(unsigned, lanes, kWords, 12);
  return 0;
}
