// C++'s own operators where it leaves the result open, and atomics.
#include "values.cuh"

template <class A, class B>
__device__ __noinline__ void operate(Out& out, A a, B b) {
  A x;
  EXACT(a << b) EXACT(a >> b) EXACT(x = a, x <<= b) EXACT(x = a, x >>= b)
  EXACT((1u << b) - 1)
}

template <class T>
__device__ __noinline__ T quotient(T a, T b) { return a / b; }
template <class T>
__device__ __noinline__ T rest(T a, T b) { return a % b; }
template <class T>
__device__ __noinline__ void divide(Out& out, T a, T b) {
  T x;
  EXACT(quotient(a, b)) EXACT(rest(a, b)) EXACT(x = a, x /= b) EXACT(a / -1)
}

__device__ void words(Out& out, unsigned a, unsigned b, unsigned) {
  operate(out, a, b);
  operate(out, int(a), int(b));
  operate(out, Long(int(a)), b);
  divide(out, a, b);
  divide(out, int(a), int(b));
}

__device__ void longs(Out& out, ULong a, ULong b, ULong) {
  operate(out, a, b);
  operate(out, Long(a), Long(b));
  operate(out, unsigned(a), b);
  divide(out, a, b);
  divide(out, Long(a), Long(b));
}

template <class To, class From>
__device__ __noinline__ To returned(From a) { return a; }

template <class To, class From>
__device__ __noinline__ void convert(Out& out, From a, To one) {
  const To initialised = a;
  To x;
  EXACT((To)a) EXACT(To(a)) EXACT(static_cast<To>(a)) EXACT(initialised) EXACT(x = a)
  EXACT(returned<To>(a)) EXACT(x = one, x += a) EXACT(x = one, x -= a) EXACT(x = one, x *= a)
  EXACT(x = one, x /= a) EXACT(double(To(a)))
}

template <class T>
__device__ void conversions(Out& out, T a) {
  const bool one = threadIdx.x < kMaxThreads;
  convert<signed char>(out, a, one);
  convert<unsigned char>(out, a, one);
  convert<short>(out, a, one);
  convert<unsigned short>(out, a, one);
  convert<int>(out, a, one);
  convert<unsigned>(out, a, one);
  convert<Long>(out, a, one);
  convert<ULong>(out, a, one);
  EXACT(bool(a))
}

__device__ float4 global_cells[kMaxThreads];

// What is left in memory.
#define CHANGED(name, ...) \
  EXACT(*global = a, name(global, __VA_ARGS__), *global) \
  EXACT(*shared = a, name(shared, __VA_ARGS__), *shared)
#define CELLS(T) \
  __shared__ float4 shared_cells[kMaxThreads]; \
  T* global = reinterpret_cast<T*>(global_cells + threadIdx.x); \
  T* shared = reinterpret_cast<T*>(shared_cells + threadIdx.x);

template <class T>
__device__ void sums(Out& out, T a, T b, T) {
  CELLS(T)
  CHANGED(atomicAdd, b)
  EXACT(*global = a, atomicAdd(global, b))
}

template <class T>
__device__ void extremes(Out& out, T a, T b) {
  CELLS(T)
  CHANGED(atomicMin, b) CHANGED(atomicMax, b)
}

template <class T>
__device__ void integer_atomics(Out& out, T a, T b, T c) {
  CELLS(T)
  CHANGED(atomicAdd, b) CHANGED(atomicAnd, b) CHANGED(atomicOr, b) CHANGED(atomicXor, b)
  CHANGED(atomicExch, b) CHANGED(atomicCAS, b, c)
  if constexpr (sizeof(T) == 4) {
    CHANGED(atomicSub, b) CHANGED(atomicInc, b) CHANGED(atomicDec, b)
  }
  extremes(out, a, b);
  extremes<std::make_signed_t<T>>(out, a, b);
}

__device__ void vector_sums(Out& out, float a, float b, float c) {
  float4* four = global_cells + threadIdx.x;
  float2* two = reinterpret_cast<float2*>(four);
  EXACT(*two = make_float2(a, c), atomicAdd(two, make_float2(b, a)), *two)
  EXACT(*four = make_float4(0, 0, a, c), atomicAdd(four, make_float4(0, 0, b, a)),
    make_float2(four->z, four->w))
}

template <class H, class H2>
__device__ void small_sums(Out& out, unsigned short a, unsigned short b, unsigned short) {
  H x, y;
  memcpy(static_cast<void*>(&x), &a, 2);
  memcpy(static_cast<void*>(&y), &b, 2);
  sums(out, x, y, x);
  sums(out, H2(x, y), H2(y, y), H2(x, x));
}
__device__ void half_sums(Out& out, unsigned short a, unsigned short b, unsigned short c) {
  small_sums<__half, __half2>(out, a, b, c);
}
__device__ void brain_sums(Out& out, unsigned short a, unsigned short b, unsigned short c) {
  small_sums<__nv_bfloat16, __nv_bfloat162>(out, a, b, c);
}

int main() {
  TRIPLES(unsigned, words, kWords, 20);
  TRIPLES(ULong, longs, kLongs, 16);
  SINGLES(float, conversions<float>, kFloats);
  SINGLES(double, conversions<double>, kDoubles);
  TRIPLES(float, sums<float>, kFloats, 20);
  TRIPLES(double, sums<double>, kDoubles, 18);
  TRIPLES(float, vector_sums, kFloats, 12);
  TRIPLES(unsigned, integer_atomics<unsigned>, kWords, 8);
  TRIPLES(ULong, integer_atomics<ULong>, kLongs, 8);
  TRIPLES(unsigned short, half_sums, kHalves, 16);
  TRIPLES(unsigned short, brain_sums, kBrains, 16);
  return 0;
}
