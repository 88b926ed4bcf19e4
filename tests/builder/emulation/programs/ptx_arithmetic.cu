// The PTX instructions that one thread carries out alone, on all pairs of 32 edge values.
#include <math.h>

#include "digests.cuh"

// clang-format off
__device__ const uint64_t kIntegers[32] = {
    0, 1, 2, 3, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 0x7fffff, 0x800000,
    0x1000001, 0x1000003, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x20000000000001,
    0x7fffffffffffffff, 0x8000000000000000, 0x8000008000000001, ~0ull, ~1ull, ~0x80ull, ~0x8000ull,
    0x123456789abcdef0, 0xfedcba9876543210, 0x80ff7f01c0de4b3a, 0xffef};
__device__ const unsigned kCounts[32] = {
    0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 23, 24, 30, 31, 32, 33, 40, 48, 62, 63, 64, 65, 128,
    255, 256, 260, 0x10003, 0x80000000, 0xffffffff};
__device__ const double kReals[32] = {
    0, -0., 1, -1, 0.5, 1.5, -2.5, 0.1, -1. / 3, 3.14159265358979, 255.5, -128.75, 65519, 65520,
    0x1.002p0, 0x1.01p0, 0x1.000001p0, 0x1p-25, -0x1.8p-24, 0x1p-126, -0x1.8p-127, 0x1p-149,
    0x1p-1074, 0x1p31, -0x1.000002p31, 0x1p63, 0x1p64, 0x1.fffffep127, -0x1.fffffffffffffp1023,
    INFINITY, -INFINITY, NAN};
__device__ const unsigned short kHalves[32] = {
    0, 0x8000, 1, 0x8001, 0x7f, 0x80, 0x3ff, 0x400, 0x1001, 0x3555, 0x3800, 0x3bff, 0x3c00, 0x3c01,
    0xbc00, 0x3e00, 0x3f00, 0x3f80, 0x3f81, 0xbfc0, 0xc100, 0x4248, 0x5bfc, 0x7bff, 0xfbff, 0x7c00,
    0xfc00, 0x7e00, 0x7f7f, 0x7f80, 0xff80, 0xffc1};
// clang-format on

// The kinds of operand. Integers: h, r, l, and n for counts. Floats: f, d, H, and P for pairs of H.
struct Edge {
  unsigned short h, H;
  unsigned r, n, P;
  uint64_t l;
  float f;
  double d;

  __device__ explicit Edge(unsigned i)
      : h(kIntegers[i]),
        H(kHalves[i]),
        r(kIntegers[i]),
        n(kCounts[i]),
        P(kHalves[i] | unsigned(kHalves[(i * 5 + 3) % 32]) << 16),
        l(kIntegers[i]),
        f(kReals[i]),
        d(kReals[i]) {}
};
#define IN_h "h"
#define IN_H "h"
#define IN_r "r"
#define IN_n "r"
#define IN_P "r"
#define IN_l "l"
#define IN_f "f"
#define IN_d "d"

// %4 is the address of a word of the thread's own.
#define RUN(D, A, B, C, text)                                     \
  decltype(Edge::D) result;                                       \
  asm volatile(text                                               \
               : "=" IN_##D(result)                               \
               : IN_##A(a.A), IN_##B(b.B), IN_##C(c.C), "l"(cell) \
               : "memory")
#define PTX(D, A, B, C, text) \
  {                           \
    RUN(D, A, B, C, text);    \
    out.add(text, result);    \
  }
#define ONE(D, A, name) PTX(D, A, r, r, name " %0, %1;")
#define TWO(D, A, B, name) PTX(D, A, B, r, name " %0, %1, %2;")
#define THREE(D, A, B, C, name) PTX(D, A, B, C, name " %0, %1, %2, %3;")
#define UNARY(T, name) ONE(T, T, name)
#define BINARY(T, name) TWO(T, T, T, name)
#define TERNARY(T, name) THREE(T, T, T, T, name)
#define SHIFT(T, name) TWO(T, T, n, name)
#define COUNT(T, name) ONE(r, T, name)
#define EXTRACT(T, name) THREE(T, T, n, n, name)
#define TEST(T, name) PTX(r, T, T, r, "{.reg .pred p; " name " p, %1, %2; selp.u32 %0, 1, 0, p;}")
#define CLASS(T, name) PTX(r, T, T, r, "{.reg .pred p; " name " p, %1; selp.u32 %0, 1, 0, p;}")

#define WORDS(M, name) M(r, name ".s32") M(r, name ".u32")
#define LONG(M, name) WORDS(M, name) M(l, name ".s64") M(l, name ".u64")
#define INTEGERS(M, name) M(h, name ".s16") M(h, name ".u16") LONG(M, name)
#define BITS(M, name) M(r, name ".b32") M(l, name ".b64")
#define REALS(M, name) M(f, name ".f32") M(d, name ".f64")
#define HALVES(M, name) \
  M(H, name ".f16") M(P, name ".f16x2") M(H, name ".bf16") M(P, name ".bf16x2")
#define ROUNDED(M, name) \
  REALS(M, name ".rn")   \
  REALS(M, name ".rz") REALS(M, name ".rm") REALS(M, name ".rp") M(f, name ".rn.ftz.f32")
#define MODES(D, A, suffix, types) \
  ONE(D, A, "cvt.rn" suffix types) \
  ONE(D, A, "cvt.rz" suffix types) ONE(D, A, "cvt.rm" suffix types) ONE(D, A, "cvt.rp" suffix types)
#define GROUP(name)                                                                            \
  __device__ __noinline__ void name(Results& out, const Edge& a, const Edge& b, const Edge& c, \
                                    uint64_t* cell)

// clang-format off
GROUP(integers) {
  INTEGERS(BINARY, "add") LONG(BINARY, "sub") BINARY(r, "add.sat.s32") BINARY(r, "sub.sat.s32")
  LONG(BINARY, "mul.lo") INTEGERS(BINARY, "mul.hi") LONG(TERNARY, "mad.lo") LONG(TERNARY, "mad.hi")
  TWO(r, h, h, "mul.wide.s16") TWO(l, r, r, "mul.wide.s32") TWO(l, r, r, "mul.wide.u32")
  THREE(r, h, h, r, "mad.wide.u16") THREE(l, r, r, l, "mad.wide.s32") TERNARY(r, "mad.hi.sat.s32")
  WORDS(BINARY, "mul24.lo") WORDS(BINARY, "mul24.hi") WORDS(TERNARY, "mad24.lo")
  WORDS(TERNARY, "mad24.hi") LONG(TERNARY, "sad") INTEGERS(BINARY, "div") INTEGERS(BINARY, "rem")
  UNARY(h, "abs.s16") UNARY(r, "abs.s32") UNARY(l, "abs.s64") UNARY(r, "neg.s32") UNARY(l, "neg.s64")
  INTEGERS(BINARY, "min") LONG(BINARY, "max")
  WORDS(TERNARY, "dp4a.s32") WORDS(TERNARY, "dp4a.u32")
  WORDS(TERNARY, "dp2a.lo.s32") WORDS(TERNARY, "dp2a.hi.u32")
}

#define CHAIN(T, type, first, second) \
  PTX(T, T, T, T, first type " %0, %1, %2; " second type " %0, %3, %1; addc" type " %0, %0, %0;")
#define PRODUCTS(T, type, first, second) \
  PTX(T, T, T, T, first type " %0, %1, %2, %3; " second type " %0, %1, %2, %0; addc" type " %0, %0, %0;")
GROUP(carries) {
  CHAIN(r, ".u32", "add.cc", "addc.cc") CHAIN(r, ".s32", "add.cc", "addc") CHAIN(l, ".u64", "add.cc", "addc.cc")
  CHAIN(r, ".u32", "sub.cc", "subc.cc") CHAIN(l, ".s64", "sub.cc", "subc") CHAIN(r, ".u32", "add.cc", "subc.cc")
  PTX(r, r, r, r, "sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %1; subc.u32 %0, %0, 0;")
  PRODUCTS(r, ".u32", "mad.lo.cc", "madc.hi.cc") PRODUCTS(r, ".s32", "mad.hi.cc", "madc.lo")
  PRODUCTS(l, ".u64", "mad.hi.cc", "madc.lo.cc") PRODUCTS(l, ".s64", "mad.lo.cc", "madc.hi")
  unsigned low, high;
  asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(a.r), "r"(b.r));
  asm volatile("addc.u32 %0, %1, 0;" : "=r"(high) : "r"(c.r));
  out.add("a carry between statements", uint64_t(high) << 32 | low);
}

#define VIDEO(name) \
  TERNARY(r, name "4.u32.u32.u32") TERNARY(r, name "4.s32.s32.s32.sat") TERNARY(r, name "4.u32.u32.u32.add") \
  TERNARY(r, name "2.u32.s32.u32.sat") TERNARY(r, name "2.s32.s32.s32.add")
GROUP(bits) {
  BITS(BINARY, "and") BITS(BINARY, "or") BITS(BINARY, "xor") BITS(UNARY, "not") BITS(UNARY, "cnot")
  BITS(COUNT, "popc") BITS(COUNT, "clz") BITS(UNARY, "brev") LONG(COUNT, "bfind")
  LONG(COUNT, "bfind.shiftamt") LONG(EXTRACT, "bfe") SHIFT(h, "shl.b16") BITS(SHIFT, "shl")
  INTEGERS(SHIFT, "shr") SHIFT(r, "shr.b32")
  PTX(r, r, n, n, "bfi.b32 %0, %1, 0x5a5ac3c3, %2, %3;") PTX(l, l, n, n, "bfi.b64 %0, %1, -77, %2, %3;")
  TWO(r, n, n, "bmsk.clamp.b32") TWO(r, n, n, "bmsk.wrap.b32")
  THREE(r, r, r, n, "shf.l.wrap.b32") THREE(r, r, r, n, "shf.l.clamp.b32")
  THREE(r, r, r, n, "shf.r.wrap.b32") THREE(r, r, r, n, "shf.r.clamp.b32")
  PTX(r, r, r, r, "lop3.b32 %0, %1, %2, %3, 0x1b;") PTX(r, r, r, r, "lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | 0xaa;")
  TERNARY(r, "prmt.b32") TERNARY(r, "prmt.b32.f4e") TERNARY(r, "prmt.b32.b4e") TERNARY(r, "prmt.b32.rc8")
  TERNARY(r, "prmt.b32.ecl") TERNARY(r, "prmt.b32.ecr") TERNARY(r, "prmt.b32.rc16")
  PTX(r, r, n, n, "{.reg .b32 b, o; and.b32 b, %2, 31; and.b32 o, %3, 15; sub.s32 o, o, 7; fns.b32 %0, %1, b, o;}")
  TERNARY(r, "vadd.s32.s32.s32.add") TERNARY(r, "vsub.u32.u32.u32.add") TERNARY(r, "vabsdiff.s32.s32.u32.add")
  TERNARY(r, "vmin.s32.s32.s32.add") TERNARY(r, "vmax.u32.u32.u32.add")
  THREE(r, r, n, r, "vshl.u32.u32.u32.clamp.add") THREE(r, r, n, r, "vshr.u32.u32.u32.clamp.add")
  VIDEO("vadd") VIDEO("vsub") VIDEO("vabsdiff") VIDEO("vavrg") VIDEO("vmin") VIDEO("vmax")
}

GROUP(reals) {
  ROUNDED(BINARY, "add") ROUNDED(BINARY, "sub") ROUNDED(BINARY, "mul") ROUNDED(BINARY, "div")
  ROUNDED(TERNARY, "fma") ROUNDED(UNARY, "rcp") ROUNDED(UNARY, "sqrt") REALS(TERNARY, "mad.rn")
  BINARY(f, "add.f32") BINARY(f, "add.sat.f32") BINARY(f, "mul.ftz.sat.f32") TERNARY(f, "fma.rz.sat.f32")
  REALS(UNARY, "abs") REALS(UNARY, "neg") UNARY(f, "abs.ftz.f32") UNARY(f, "neg.ftz.f32") REALS(BINARY, "copysign")
  REALS(BINARY, "min") REALS(BINARY, "max") BINARY(f, "min.ftz.f32") BINARY(f, "min.NaN.f32") BINARY(f, "max.NaN.f32")
  HALVES(BINARY, "add") HALVES(BINARY, "sub.rn") HALVES(BINARY, "mul") HALVES(TERNARY, "fma.rn")
  HALVES(TERNARY, "fma.rn.relu") HALVES(UNARY, "neg") HALVES(UNARY, "abs") HALVES(BINARY, "min")
  HALVES(BINARY, "max.NaN") BINARY(H, "add.ftz.f16") BINARY(P, "mul.sat.f16x2") TERNARY(P, "fma.rn.ftz.sat.f16x2")
}

GROUP(comparisons) {
  INTEGERS(TEST, "setp.lt") WORDS(TEST, "setp.le") WORDS(TEST, "setp.gt") WORDS(TEST, "setp.ge")
  BITS(TEST, "setp.eq") BITS(TEST, "setp.ne") TEST(r, "setp.lo.u32") TEST(r, "setp.ls.u32")
  TEST(r, "setp.hi.u32") TEST(r, "setp.hs.u32") REALS(TEST, "setp.eq") REALS(TEST, "setp.ne")
  TEST(f, "setp.lt.ftz.f32") TEST(f, "setp.equ.f32") TEST(f, "setp.neu.f32") TEST(f, "setp.ltu.f32")
  TEST(f, "setp.leu.f32") TEST(f, "setp.gtu.f32") TEST(d, "setp.geu.f64") TEST(f, "setp.num.f32")
  TEST(f, "setp.nan.f32") TEST(H, "setp.gt.f16") TEST(H, "setp.le.bf16")
  REALS(CLASS, "testp.finite") REALS(CLASS, "testp.infinite") REALS(CLASS, "testp.number")
  REALS(CLASS, "testp.notanumber") REALS(CLASS, "testp.normal") REALS(CLASS, "testp.subnormal")
  TWO(r, f, f, "set.lt.u32.f32") TWO(f, r, r, "set.ge.f32.s32") TWO(r, l, l, "set.eq.s32.b64")
  BINARY(P, "set.gt.f16x2.f16x2") BINARY(P, "set.neu.u32.f16x2") BINARY(P, "set.le.bf16x2.bf16x2")
  THREE(l, l, l, r, "slct.b64.s32") TERNARY(f, "slct.f32.f32") THREE(r, r, r, f, "slct.ftz.u32.f32")
  PTX(r, r, r, r, "{.reg .pred p, q; setp.gt.s32 q, %3, 0; setp.lt.and.s32 p|q, %1, %2, !q; selp.b32 %0, 1, 0, p; @q add.u32 %0, %0, 2;}")
  PTX(r, r, r, r, "{.reg .pred p; setp.gt.s32 p, %3, 0; set.lt.xor.u32.u32 %0, %1, %2, p;}")
  PTX(r, r, r, r, "{.reg .pred p<3>; setp.gt.s32 p0, %3, 0; setp.eq.or.u32 p1, %1, %2, p0; not.pred p2, p0; xor.pred p0, p1, p2; mov.pred p1, p0; selp.s32 %0, -1, 010, p1;}")
  PTX(f, f, f, r, "{.reg .pred p; setp.ne.u32 p, %3, 0; selp.f32 %0, %1, 0f3FC00000, p;}")
}

GROUP(conversions) {
  MODES(r, f, "i", ".s32.f32") MODES(r, d, "i", ".u32.f64") MODES(f, f, "i", ".f32.f32") MODES(d, d, "i", ".f64.f64")
  MODES(H, H, "i", ".f16.f16") MODES(f, d, "", ".f32.f64") MODES(H, f, "", ".f16.f32") MODES(H, d, "", ".f16.f64")
  MODES(H, f, "", ".bf16.f32") MODES(f, r, "", ".f32.s32") MODES(f, l, "", ".f32.u64") MODES(d, l, "", ".f64.s64")
  MODES(H, r, "", ".f16.s32") ONE(H, l, "cvt.rn.bf16.u64") ONE(f, r, "cvt.rn.f32.s8") ONE(d, r, "cvt.rn.f64.u32")
  ONE(r, f, "cvt.rni.sat.s8.f32") ONE(r, f, "cvt.rni.u8.f32") ONE(h, f, "cvt.rzi.s16.f32") ONE(h, f, "cvt.rzi.u16.f32")
  ONE(r, f, "cvt.rzi.u32.f32") ONE(l, f, "cvt.rzi.s64.f32") ONE(l, f, "cvt.rpi.u64.f32") ONE(r, f, "cvt.rmi.ftz.s32.f32")
  ONE(r, d, "cvt.rni.s8.f64") ONE(h, d, "cvt.rni.u16.f64") ONE(r, d, "cvt.rzi.s32.f64") ONE(l, d, "cvt.rni.s64.f64")
  ONE(l, d, "cvt.rzi.u64.f64") ONE(r, H, "cvt.rni.s32.f16") ONE(h, H, "cvt.rzi.s8.f16") ONE(l, H, "cvt.rmi.u64.f16")
  ONE(r, H, "cvt.rzi.s32.bf16") ONE(f, H, "cvt.f32.f16") ONE(f, H, "cvt.f32.bf16") ONE(d, H, "cvt.f64.f16")
  ONE(d, f, "cvt.f64.f32") ONE(d, f, "cvt.ftz.f64.f32") ONE(f, d, "cvt.rn.ftz.f32.f64") UNARY(f, "cvt.sat.f32.f32")
  UNARY(f, "cvt.ftz.f32.f32") UNARY(d, "cvt.sat.f64.f64") ONE(f, r, "cvt.rn.sat.f32.s32") ONE(H, f, "cvt.rn.sat.f16.f32")
  ONE(H, f, "cvt.rp.ftz.f16.f32") ONE(H, f, "cvt.rn.relu.f16.f32") ONE(H, f, "cvt.rn.satfinite.f16.f32")
  ONE(H, H, "cvt.rn.bf16.f16") ONE(H, H, "cvt.rn.f16.bf16")
  ONE(r, f, "cvt.rna.tf32.f32") ONE(r, f, "cvt.rn.tf32.f32") ONE(r, f, "cvt.rz.tf32.f32")
  TWO(P, f, f, "cvt.rn.f16x2.f32") TWO(P, f, f, "cvt.rz.relu.f16x2.f32") TWO(P, f, f, "cvt.rn.bf16x2.f32")
  TWO(P, f, f, "cvt.rn.satfinite.bf16x2.f32")
  ONE(r, l, "cvt.u32.u64") ONE(l, r, "cvt.s64.s32") ONE(l, r, "cvt.u64.s32") ONE(l, r, "cvt.s64.u32") ONE(r, r, "cvt.s32.s8")
  ONE(r, r, "cvt.s8.u32") ONE(h, r, "cvt.u16.u32") ONE(r, r, "cvt.sat.s8.s32") ONE(r, r, "cvt.sat.u8.s32")
  ONE(h, l, "cvt.sat.s16.u64") ONE(r, l, "cvt.sat.u32.s64") ONE(l, l, "cvt.sat.s64.u64") ONE(l, r, "cvt.sat.u64.s32")
}

GROUP(moves) {
  PTX(f, f, r, r, "add .ftz.f32 %0, %1, -0.;")
  PTX(l, r, r, r, "mov.b64 %0, {%1, %2};") PTX(l, h, h, h, "mov.b64 %0, {%1, %2, %3, %1};")
  PTX(r, h, h, r, "mov.b32 %0, {%1, %2};") PTX(r, d, r, r, "mov.b64 {_, %0}, %1;") ONE(r, f, "mov.b32") UNARY(f, "mov.f32")
  PTX(r, r, r, r, "{.reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %1; mov.b32 %0, {b3, b0, b2, b1};}")
  PTX(f, P, r, r, "{.reg .f16 low, high; mov.b32 {low, high}, %1; add.f16 low, low, high; cvt.f32.f16 %0, low;}")
  PTX(f, f, r, r, "fma.rn.f32 %0, %1, -1.5e-1, 0f3F800000;") PTX(d, d, r, r, "add.f64 %0, %1, 0d3FF8000000000000;")
  PTX(r, r, r, r, "{.reg .u32 %%t; mov.u32 %%t, 0b101U; {.reg .u32 %%t; mov.u32 %%t, WARP_SZ;} /* ; */ add.u32 %0, %%t, %1;} // }")
  PTX(r, r, r, r, "{.reg .pred p; .reg .b32 t; mov.b32 t, %1; mov.b32 %0, 0; AGAIN: setp.eq.u32 p, t, 0; @p bra DONE; shr.u32 t, t, 3; add.u32 %0, %0, 1; bra AGAIN; DONE: }")
  unsigned written, both = b.r;
  asm("mad.lo.u32 %0, %2, %3, %1;\n\tadd.u32 %1, %1, %3;" : "=r"(written), "+r"(both) : "r"(a.r), "n"(-7));
  out.add("changed and constant operands", uint64_t(written) << 32 | both);
}

#define ATOM(T, bits, name) \
  PTX(T, T, T, T, "st" bits " [%4], %1; atom" name " %0, [%4], %2; ld" bits " %0, [%4];")
#define ATOMS(name) ATOM(r, ".b32", name ".u32") ATOM(r, ".b32", name ".s32") ATOM(l, ".b64", name ".u64")
#define LOAD(T, type) PTX(T, l, r, r, "st.global.b64 [%4], %1; ld.global" type " %0, [%4+4];")
GROUP(memory) {
  ATOMS(".add") ATOMS(".global.min") ATOMS(".relaxed.gpu.max") ATOM(l, ".b64", ".min.s64") ATOM(r, ".b32", ".inc.u32")
  ATOM(r, ".b32", ".dec.u32") ATOM(r, ".b32", ".and.b32") ATOM(l, ".b64", ".acq_rel.sys.or.b64") ATOM(r, ".b32", ".xor.b32")
  ATOM(l, ".b64", ".exch.b64") ATOM(f, ".f32", ".global.add.f32") ATOM(d, ".f64", ".add.f64")
  ATOM(H, ".b16", ".add.noftz.f16") ATOM(P, ".b32", ".add.noftz.f16x2") ATOM(P, ".b32", ".add.noftz.bf16x2")
  PTX(r, r, r, r, "st.b32 [%4], %1; atom.cas.b32 %0, [%4], %2, %3; ld.b32 %0, [%4];")
  PTX(h, h, h, h, "st.b16 [%4], %1; atom.cas.b16 %0, [%4], %2, %3; ld.b16 %0, [%4];")
  PTX(r, r, r, r, "st.b32 [%4], %1; atom.add.s32 %0, [%4], %2;")
  PTX(r, r, r, r, "st.b32 [%4], %1; red.release.gpu.global.add.s32 [%4], %2; ld.acquire.gpu.b32 %0, [%4];")
  LOAD(r, ".s8") LOAD(r, ".cg.u8") LOAD(l, ".cs.s16") LOAD(h, ".cv.u16") LOAD(l, ".lu.s32") LOAD(f, ".ca.f32")
  PTX(l, r, r, r, "st.wt.v4.u8 [%4], {%1, %2, %3, 7}; st.volatile.v2.u16 [%4+4], {%2, %1}; ld.relaxed.sys.u64 %0, [%4];")
}

#define ABOUT(T, name, operands) { RUN(T, T, T, T, name " %0, " operands ";"); out.add("~" name, double(result)); }
#define ABOUT_HALF(name, type) \
  { RUN(f, H, H, H, "{.reg .b16 t; " name type " t, %1; cvt.f32" type " %0, t;}"); out.add("~" name type, double(result)); }
GROUP(approximations) {
  ABOUT(f, "rcp.approx.f32", "%1") ABOUT(f, "rcp.approx.ftz.f32", "%1") ABOUT(d, "rcp.approx.ftz.f64", "%1")
  ABOUT(f, "sqrt.approx.f32", "%1") ABOUT(f, "sqrt.approx.ftz.f32", "%1") ABOUT(f, "rsqrt.approx.f32", "%1")
  ABOUT(f, "rsqrt.approx.ftz.f32", "%1") ABOUT(d, "rsqrt.approx.f64", "%1") ABOUT(d, "rsqrt.approx.ftz.f64", "%1")
  ABOUT(f, "lg2.approx.f32", "%1") ABOUT(f, "lg2.approx.ftz.f32", "%1") ABOUT(f, "ex2.approx.f32", "%1")
  ABOUT(f, "ex2.approx.ftz.f32", "%1") ABOUT(f, "tanh.approx.f32", "%1") ABOUT(f, "div.approx.f32", "%3, %1")
  ABOUT(f, "div.full.f32", "%3, %1") ABOUT(f, "div.approx.ftz.f32", "%1, %3")
  ABOUT_HALF("ex2.approx", ".f16") ABOUT_HALF("tanh.approx", ".f16") ABOUT_HALF("ex2.approx.ftz", ".bf16")
  ABOUT_HALF("tanh.approx", ".bf16")
  float angle = threadIdx.x * 0.19f - 3, sine, cosine;
  asm("sin.approx.f32 %0, %2; cos.approx.ftz.f32 %1, %2;" : "=f"(sine), "=f"(cosine) : "f"(angle));
  out.add("~sin.approx.f32", 2. + sine);
  out.add("~cos.approx.ftz.f32", 2. + cosine);
}
// clang-format on

constexpr unsigned kBlocks = 96;
__device__ uint64_t cells[kBlocks * 32];

__global__ void all(Results out) {
  const unsigned i = threadIdx.x, j = blockIdx.x % 32;
  const Edge a(i), b(j), c((i * 7 + j * 3 + blockIdx.x / 32 * 11 + 2) % 32);
  uint64_t* cell = &cells[blockIdx.x * 32 + i];
  integers(out, a, b, c, cell);
  carries(out, a, b, c, cell);
  bits(out, a, b, c, cell);
  reals(out, a, b, c, cell);
  comparisons(out, a, b, c, cell);
  conversions(out, a, b, c, cell);
  moves(out, a, b, c, cell);
  memory(out, a, b, c, cell);
  approximations(out, a, b, c, cell);
}

int main(int count, char**) { return report(all, kBlocks, 32, 0, count > 1); }
