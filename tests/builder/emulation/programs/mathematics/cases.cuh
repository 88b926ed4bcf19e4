// Evaluates expressions on edge values, a thread for each, and prints a line for each expression:
// its group and text, its type, the results' bits, and the errors that CUDA's manual allows.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>
#include <climits>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <type_traits>

using Long = long long;
using ULong = unsigned long long;

constexpr int kMaxCases = 500, kMaxThreads = 576;

struct Case {
  char text[128], type[4];
  ULong bits[kMaxThreads];
  float ulps[kMaxThreads], margin[kMaxThreads];
};

struct Out {
  Case* next;

  __device__ __noinline__ void record(const char* text, const char* type, ULong bits, float ulps,
                                      float margin) {
    if (threadIdx.x == 0) {
      for (int i = 0; i < 127 && text[i]; ++i) next->text[i] = text[i];
      for (int i = 0; type[i]; ++i) next->type[i] = type[i];
    }
    next->bits[threadIdx.x] = bits;
    next->ulps[threadIdx.x] = ulps;
    next->margin[threadIdx.x] = margin;
    ++next;
  }

  template <class T>
  __device__ __noinline__ void put(const char* text, T value, float ulps = 0, float margin = 0) {
    if constexpr (std::is_arithmetic_v<T> || sizeof(T) == 2) {
      const char kind = std::is_same_v<T, __nv_bfloat16> ? 'b'
                        : !std::is_integral_v<T>         ? 'f'
                        : std::is_signed_v<T>            ? 'i'
                                                         : 'u';
      const char type[] = {kind, char('0' + sizeof(T)), 0};
      ULong bits = 0;
      memcpy(&bits, &value, sizeof value);
      record(text, type, bits, ulps, margin);
    } else {
      put(text, value.x, ulps, margin);
      put(text, value.y, ulps, margin);
    }
  }
};

#define EXACT(...) out.put(#__VA_ARGS__, (__VA_ARGS__));
// The first argument is in units of the last place, and may depend on the input.
#define NEAR(ulps, ...) out.put(#__VA_ARGS__, (__VA_ARGS__), ulps);
#define WITHIN(ulps, margin, ...) out.put(#__VA_ARGS__, (__VA_ARGS__), ulps, margin);
#define ROUNDINGS(name, ...)    \
  EXACT(name##_rn(__VA_ARGS__)) \
  EXACT(name##_rz(__VA_ARGS__)) EXACT(name##_ru(__VA_ARGS__)) EXACT(name##_rd(__VA_ARGS__))

// With only `a`, a group sees each value. Else it sees each pair of the first few, and some `c`.
template <class T>
using Single = void(Out&, T a);
template <class T>
using Triple = void(Out&, T a, T b, T c);

template <class T, Single<T>* Group>
__global__ void __launch_bounds__(kMaxThreads) singles(Case* cases, const T* values) {
  Out out{cases};
  const T a = values[threadIdx.x];
  EXACT(a)
  Group(out, a);
}

template <class T, Triple<T>* Group>
__global__ void __launch_bounds__(kMaxThreads) triples(Case* cases, const T* values, int count) {
  Out out{cases};
  const int i = threadIdx.x / count, j = threadIdx.x % count;
  const T a = values[i], b = values[j], c = values[(5 * i + 7 * j + 1) % count];
  EXACT(a) EXACT(b) EXACT(c) Group(out, a, b, c);
}

template <class T, int Count, class Launch>
void print(const char* group, const T (&values)[Count], int threads, Launch launch) {
  Case* cases;
  T* copy;
  cudaMallocManaged(&cases, kMaxCases * sizeof(Case));
  cudaMallocManaged(&copy, sizeof values);
  memset(cases, 0, kMaxCases * sizeof(Case));
  memcpy(static_cast<void*>(copy), values, sizeof values);
  launch(cases, copy);
  if (cudaDeviceSynchronize() || cudaGetLastError()) exit(1);
  for (const Case* one = cases; *one->text; ++one) {
    printf("%s\t%s\t%s\t", group, one->text, one->type);
    for (int i = 0; i < threads; ++i) printf("%0*llx", 2 * (one->type[1] - '0'), one->bits[i]);
    for (const float* allowed : {one->ulps, one->margin}) {
      bool varies = false;
      for (int i = 0; i < threads; ++i) varies |= allowed[i] != allowed[0];
      for (int i = 0; i < (varies ? threads : 1); ++i) printf("%c%g", i ? ' ' : '\t', allowed[i]);
    }
    printf("\n");
  }
  cudaFree(cases);
  cudaFree(copy);
}

#define SINGLES(T, group, values)                                             \
  print(#group, values, sizeof values / sizeof(T), [](Case* cases, T* copy) { \
    singles<T, group><<<1, sizeof values / sizeof(T)>>>(cases, copy);         \
  })
#define TRIPLES(T, group, values, count) \
  print(#group, values, count* count,    \
        [](Case* cases, T* copy) { triples<T, group><<<1, count * count>>>(cases, copy, count); })
