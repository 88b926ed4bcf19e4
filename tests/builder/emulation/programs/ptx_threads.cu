// The PTX instructions through which threads work together, in blocks of four warps.
#include "digests.cuh"

constexpr unsigned kThreads = 128;

__device__ unsigned own_rank() { return threadIdx.x + blockDim.x * threadIdx.y; }
__device__ unsigned random(unsigned salt) {
  return mixed(mixed(mixed(salt, own_rank()), blockIdx.x), 0) >> 32;
}

#define PTX(text)                                                           \
  {                                                                         \
    unsigned result;                                                        \
    asm volatile(text : "=r"(result) : "r"(random(1)), "r"(random(2) % 4)); \
    out.add(text, result);                                                  \
  }
#define SPECIAL(name) PTX("mov.u32 %0, %%" name ";")
#define SHUFFLE(mode, rest) \
  PTX("{.reg .pred p; shfl.sync." mode ".b32 %0|p, %1, " rest ", -1; @p not.b32 %0, %0;}")
// clang-format off
#define SHUFFLES(mode)                                                                \
  SHUFFLE(mode, "3, 31")                                                              \
  SHUFFLE(mode, "%2, 0")                                                              \
  SHUFFLE(mode, "%1, 0x181f") SHUFFLE(mode, "37, 0x1000") SHUFFLE(mode, "%2, 0x1805") \
      SHUFFLE(mode, "9, 20")
// clang-format on
#define VOTE(text) PTX("{.reg .pred p; setp.ne.u32 p, %2, 0; " text " selp.u32 %0, 1, 0, p;}")

__device__ unsigned active() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

// clang-format off
__device__ void registers(Results& out) {
  SPECIAL("laneid") SPECIAL("lanemask_eq") SPECIAL("lanemask_lt") SPECIAL("lanemask_le")
  SPECIAL("lanemask_gt") SPECIAL("lanemask_ge") SPECIAL("tid.x") SPECIAL("tid.y") SPECIAL("ntid.y")
  SPECIAL("ctaid.x") SPECIAL("nctaid.x") SPECIAL("nctaid.z") SPECIAL("dynamic_smem_size")
  PTX("{.reg .u32 a, b; mov.u32 a, %%smid; mov.u32 b, %%nsmid; set.lt.u32.u32 %0, a, b;}")
  PTX("{.reg .u32 a, b; mov.u32 a, %%warpid; mov.u32 b, %%nwarpid; set.lt.u32.u32 %0, a, b;}")
  PTX("{.reg .u64 a, b; mov.u64 a, %%clock64; nanosleep.u32 100; mov.u64 b, %%clock64; set.le.u32.u64 %0, a, b;}")
  PTX("{.reg .u32 a, b; mov.u32 a, %%clock; mov.u32 b, %%clock; sub.u32 a, b, a; set.ge.u32.s32 %0, a, 0;}")
  PTX("{.reg .u64 a; mov.u64 a, %globaltimer; set.gt.u32.u64 %0, a, 0;}")
}

__device__ void warps(Results& out) {
  SHUFFLES("up") SHUFFLES("down") SHUFFLES("bfly") SHUFFLES("idx")
  PTX("shfl.sync.bfly.b32 %0, %1, 1, 0x1f, 0xffffffff;")
  VOTE("vote.sync.all.pred p, p, -1;") VOTE("vote.sync.any.pred p, !p, -1;") VOTE("vote.sync.uni.pred p, p, -1;")
  VOTE("setp.lt.u32 p, %2, 9; vote.sync.all.pred p, p, -1;") VOTE("setp.gt.u32 p, %2, 9; vote.sync.uni.pred p, p, -1;")
  PTX("{.reg .pred p; setp.eq.u32 p, %2, 1; vote.sync.ballot.b32 %0, p, -1;}")
  PTX("match.any.sync.b32 %0, %2, -1;") PTX("match.all.sync.b32 %0, %2, -1;")
  VOTE("{.reg .b64 t; mov.b64 t, 7; match.all.sync.b64 %0|p, t, -1;}")
  PTX("redux.sync.add.s32 %0, %1, -1;") PTX("redux.sync.min.s32 %0, %1, -1;") PTX("redux.sync.max.u32 %0, %1, -1;")
  PTX("redux.sync.and.b32 %0, %2, -1;") PTX("redux.sync.or.b32 %0, %2, -1;") PTX("redux.sync.xor.b32 %0, %1, -1;")
  PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;")
  PTX("{.reg .pred p; setp.eq.u32 p, %2, 1; bar.red.popc.u32 %0, 0, p;}")
  VOTE("bar.red.and.pred p, 0, p;") VOTE("barrier.red.or.aligned.pred p, 1, !p;")
  asm volatile("bar.warp.sync -1;");
  out.add("activemask", active());
  unsigned mask = 0;
  if (own_rank() % 3) mask = active();
  out.add("activemask in a branch", mask);
}
// clang-format on

__device__ __align__(16) unsigned table[] = {5, 6, 7, 8};
__constant__ unsigned constants[] = {9, 10};
__device__ uint4 source[2 * kThreads];

__device__ void spaces(Results& out) {
  __shared__ uint4 fixed[kThreads];
  extern __shared__ uint4 dynamic[];
  const unsigned own = own_rank(), next = (own + 37) % kThreads;
  uint4* global = &source[blockIdx.x * kThreads + own];
  const auto digest = [](uint4 v) { return mixed(mixed(mixed(v.x, v.y), v.z), v.w); };
  const unsigned first = __cvta_generic_to_shared(fixed);
  unsigned second;
  asm("{.reg .u64 t; cvta.to.shared.u64 t, %1; cvt.u32.u64 %0, t;}" : "=r"(second) : "l"(dynamic));
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, 4};" ::"r"(first + 16 * own), "r"(random(1)),
               "r"(random(2)), "r"(own)
               : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  uint4 v;
  asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4 + %5];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "r"(first + 16 * next + 32), "n"(-32)
               : "memory");
  out.add("shared vectors", digest(v));
  out.add("back to generic", __cvta_shared_to_generic(second + 16) == &dynamic[1]);
  uint4* generic;
  asm("cvta.shared.u64 %0, %1;" : "=l"(generic) : "l"(uint64_t(first)));
  out.add("cvta.shared", generic == fixed);
  asm("cvta.to.global.u64 %0, %1; cvta.global.u64 %0, %0;" : "=l"(generic) : "l"(global));
  out.add("cvta.global", generic == __cvta_global_to_generic(__cvta_generic_to_global(global)));
  const void* places[] = {fixed + 5, dynamic + 5, global, out.values, &v};
  unsigned kinds = 0;
  for (const void* place : places) kinds = kinds * 4 + 2 * __isShared(place) + __isGlobal(place);
  out.add("__isShared and __isGlobal", kinds);
  asm("{.reg .pred p, q; isspacep.shared p, %1; isspacep.global q, %1; selp.u32 %0, 1, 0, p; @q "
      "mov.u32 %0, 2;}"
      : "=r"(kinds)
      : "l"(places[own % 5]));
  out.add("isspacep", kinds);

  asm("ld.global.nc.L1::no_allocate.L2::256B.v2.u32 {%0, %1}, [%3]; ldu.global.u32 %2, [%4];"
      : "=r"(kinds), "=r"(v.x), "=r"(v.y)
      : "l"(table + own % 2 * 2), "l"(table + 3));
  asm volatile(
      "{.reg .u64 t; cvta.to.local.u64 t, %1; st.local.u32 [t+8], %2; cvta.to.const.u64 t, %3; "
      "ld.const.u32 %0, [t];}"
      : "=r"(v.w)
      : "l"(&v), "r"(kinds), "l"(constants + own % 2)
      : "memory");
  out.add("read-only, local and constant memory", digest(v));

  *global = v;
  asm volatile("membar.gl; fence.acq_rel.gpu; membar.cta; fence.sc.sys;" ::: "memory");
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#define COPY(text, ...)                                                                            \
  dynamic[own] = {1, 2, 3, 4};                                                                     \
  asm volatile(text::"r"(second + 16 * own), "l"(global), "r"(own % 17), "r"(own % 2) : "memory"); \
  __syncthreads();                                                                                 \
  out.add(text, digest(dynamic[next]));                                                            \
  __syncthreads()
  COPY("cp.async.ca.shared.global [%0+4], [%1+8], 4; cp.async.wait_all;");
  COPY(
      "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2; cp.async.commit_group; "
      "cp.async.wait_group 0;");
  COPY(
      "{.reg .pred p; setp.ne.u32 p, %3, 0; cp.async.ca.shared.global [%0], [%1], 8, p; "
      "cp.async.wait_all;}");
  COPY(
      "{.reg .b64 p; createpolicy.fractional.L2::evict_first.b64 p, 1.0; "
      "cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, p; cp.async.wait_all;}");
  COPY("red.shared.add.u32 [%0], %2; atom.shared::cta.max.u32 _, [%0+8], %2;");
  COPY(
      "red.shared.add.f32 [%0], 0f00000005; griddepcontrol.launch_dependents; "
      "griddepcontrol.wait;");

  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "r"(first + 16 * next));
  out.add("ldmatrix.x4", digest(v));
  asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.b16 {%0, %1}, [%2];"
               : "=r"(v.x), "=r"(v.y)
               : "l"(fixed + next));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(v.z)
               : "r"(first + 16 * own));
  out.add("ldmatrix.x2.trans and x1", digest(v));
}

// The first two warps hand values to the last two.
__device__ void named_barriers(Results& out) {
  __shared__ unsigned slots[64], flag, message;
  const unsigned own = own_rank();
  uint64_t digest = 0;
  if (!own) flag = 0;
  __syncthreads();
  for (unsigned turn = 0; turn < 5; ++turn) {
    if (own < 64) {
      slots[own] = random(turn);
      asm volatile("bar.arrive 1, 128; bar.sync 2, 128;" ::: "memory");
    } else {
      asm volatile("barrier.sync %0, %1;" ::"r"(1), "n"(kThreads) : "memory");
      digest = mixed(digest, slots[(own + turn * 9) % 64]);
      asm volatile("bar.sync 3, 64; barrier.arrive 2, 128;" ::: "memory");
    }
  }
  out.add("named barriers", digest);
  if (own == kThreads - 1) {
    message = 42;
    asm("st.release.cta.u32 [%0], 1;" ::"l"(&flag) : "memory");
  }
  for (unsigned seen = 0; !seen;) {
    asm volatile("ld.acquire.cta.u32 %0, [%1];" : "=r"(seen) : "l"(&flag) : "memory");
  }
  out.add("a wait on ld.acquire", message);
}

__device__ unsigned volatile_load(unsigned address) {
  unsigned value;
  asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(value) : "r"(address));
  return value;
}

__device__ void in_step(Results& out) {
  __shared__ unsigned sums[kThreads];
  const unsigned own = __cvta_generic_to_shared(&sums[own_rank()]);
  unsigned sum = random(3);
  for (unsigned by = 16; by; by /= 2) {
    asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(own), "r"(sum));
    if (own_rank() % 32 < by) sum += volatile_load(own + 4 * by);
  }
  out.add("a sum through volatile accesses", sum);
}

__device__ void memory_barriers(Results& out) {
  __shared__ uint64_t state;
  __shared__ unsigned slots[kThreads];
  const unsigned own = own_rank(), barrier = __cvta_generic_to_shared(&state);
  if (!own) asm volatile("mbarrier.init.shared.b64 [%0], 256;" ::"r"(barrier) : "memory");
  __syncthreads();
  slots[own] = random(4);
  asm volatile(
      "{.reg .b64 t; .reg .pred p; cp.async.mbarrier.arrive.shared.b64 [%0];"
      "cp.async.mbarrier.arrive.noinc.shared.b64 [%0]; mbarrier.arrive_drop.shared.b64 t, [%0];"
      "WAIT: mbarrier.test_wait.shared.b64 p, [%0], t; @!p bra WAIT;}" ::"r"(barrier)
      : "memory");
  const unsigned first = slots[kThreads - 1 - own];
  __syncthreads();
  slots[own] = first + own;
  __syncwarp();
  if (own % 2) asm volatile("mbarrier.arrive.release.cta.b64 _, [%0], 2;" ::"l"(&state) : "memory");
  asm volatile(
      "{.reg .pred p; WAIT: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 1; @!p bra WAIT;}" ::
          "r"(barrier)
      : "memory");
  out.add("mbarrier", slots[(own + 50) % kThreads]);
  __syncthreads();
  if (!own) asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(barrier) : "memory");
}

// Small whole numbers, whose sums are exact in any order.
__device__ unsigned halves(unsigned salt) {
  const unsigned short some[] = {0, 0x3c00, 0xbc00, 0x4000, 0x4200, 0xc400, 0x4500, 0xc000};
  return some[random(salt) % 8] | some[random(salt + 50) % 8] << 16;
}
__device__ float whole(unsigned salt) { return int(random(salt) % 15) - 7; }
__device__ unsigned brains(unsigned salt) {
  return __float_as_uint(whole(salt)) | __float_as_uint(whole(salt + 50)) >> 16;
}
// The low 13 bits are not part of a tf32.
__device__ unsigned tensors(unsigned salt) {
  return __float_as_uint(random(salt) % 7 + 1.f) | random(salt + 50) % 0x2000;
}
__device__ unsigned extreme(unsigned salt) { return 0x80000000 + random(salt) % 60000 - 30000; }

#define MMA(T, letter, sum, In, in, make, shape, d, a, b)                                  \
  {                                                                                        \
    T x[8];                                                                                \
    for (int i = 0; i < 8; ++i) x[i] = sum(20 + i);                                        \
    asm volatile("mma.sync.aligned." shape " {" d "}, {" a "}, {" b "}, {" d "};"          \
                 : "+" letter(x[0]), "+" letter(x[1]), "+" letter(x[2]), "+" letter(x[3]), \
                   "+" letter(x[4]), "+" letter(x[5]), "+" letter(x[6]), "+" letter(x[7])  \
                 : in(In(make(1))), in(In(make(2))), in(In(make(3))), in(In(make(4))),     \
                   in(In(make(5))), in(In(make(6))));                                      \
    uint64_t digest = 0;                                                                   \
    for (T each : x) digest = mixed(digest, int64_t(each));                                \
    out.add(shape, digest);                                                                \
  }
#define TO_FLOAT(...) MMA(float, "f", whole, unsigned, "r", __VA_ARGS__)
#define TO_HALF(...) MMA(unsigned, "r", halves, unsigned, "r", halves, __VA_ARGS__)
#define TO_INT(...) MMA(unsigned, "r", extreme, unsigned, "r", random, __VA_ARGS__)
#define D2 "%0, %1"
#define D4 D2 ", %2, %3"
#define D8 D4 ", %4, %5, %6, %7"
#define A1 "%8"
#define A2 "%8, %9"
#define A4 "%8, %9, %10, %11"
#define B1 "%12"
#define B2 "%12, %13"

// clang-format off
__device__ void products(Results& out) {
  TO_FLOAT(halves, "m16n8k16.row.col.f32.f16.f16.f32", D4, A4, B2)
  TO_FLOAT(halves, "m16n8k8.row.col.f32.f16.f16.f32", D4, A2, B1)
  TO_FLOAT(brains, "m16n8k16.row.col.f32.bf16.bf16.f32", D4, A4, B2)
  TO_FLOAT(brains, "m16n8k8.row.col.f32.bf16.bf16.f32", D4, A2, B1)
  TO_FLOAT(tensors, "m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4, B2)
  TO_FLOAT(tensors, "m16n8k4.row.col.f32.tf32.tf32.f32", D4, A2, B1)
  TO_FLOAT(halves, "m8n8k4.row.col.f32.f16.f16.f32", D8, A2, B2)
  TO_FLOAT(halves, "m8n8k4.col.row.f32.f16.f16.f32", D8, A2, B2)
  TO_HALF("m8n8k4.row.row.f16.f16.f16.f16", D4, A2, B2)
  TO_HALF("m16n8k16.row.col.f16.f16.f16.f16", D2, A4, B2)
  TO_HALF("m16n8k8.row.col.f16.f16.f16.f16", D2, A2, B1)
  TO_INT("m8n8k16.row.col.s32.s8.s8.s32", D2, A1, B1)
  TO_INT("m16n8k16.row.col.s32.u8.s8.s32", D4, A2, B1)
  TO_INT("m16n8k32.row.col.s32.s8.u8.s32", D4, A4, B2)
  TO_INT("m16n8k32.row.col.satfinite.s32.s8.s8.s32", D4, A4, B2)
  MMA(double, "d", whole, double, "d", whole, "m8n8k4.row.col.f64.f64.f64.f64", D2, A1, B1)
}
// clang-format on

__global__ void all(Results out) {
  registers(out);
  warps(out);
  spaces(out);
  named_barriers(out);
  in_step(out);
  memory_barriers(out);
  products(out);
  Results last = out;
  last.add("exit", 0);
  if (own_rank() % 5 == 1) asm volatile("exit;");
  out.add("exit", 1);
}

int main(int count, char**) { return report(all, 2, {16, 8}, 16 * kThreads, count > 1); }
