// What the planted bugs share. Each is a template whose other instance is its correct twin.
//
// A comment with a bug's name and a kind of finding marks each line that its report must name.
#pragma once

#include <cstdio>
#include <cstring>

struct Case {
  const char* name;
  void (*run[2])();
  const Case* earlier;
  static inline const Case* last;

  Case(const char* its_name, void (*twin)(), void (*bug)())
      : name(its_name), run{twin, bug}, earlier(last) {
    last = this;
  }
};

#define CASE(name, ...)                             \
  template <bool Bug>                               \
  void run_##name() {                               \
    [[maybe_unused]] const auto kernel = name<Bug>; \
    __VA_ARGS__;                                    \
  }                                                 \
  static Case case_##name(#name, run_##name<false>, run_##name<true>)

template <class T = int>
T* unset(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

template <class T = int>
T* zeros(size_t count) {
  T* memory = unset<T>(count);
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

__device__ inline int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }
