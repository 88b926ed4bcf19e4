#pragma once

#include "table.h"

constexpr unsigned kAll = 0xffffffff;

// An array goes to the device and back. Anything else is passed by value.
template <class T>
struct Passed {
  Bytes host;
  std::remove_const_t<T> value;

  explicit Passed(Bytes bytes) : host(bytes) {
    if constexpr (std::is_pointer_v<T>) {
      cudaMalloc((void**)&value, host.size);
      cudaMemcpy((void*)value, host.data, host.size, cudaMemcpyHostToDevice);
    } else {
      std::memcpy(&value, host.data, sizeof value);
    }
  }
  ~Passed() {
    if constexpr (std::is_pointer_v<T>) {
      cudaMemcpy(host.data, (void*)value, host.size, cudaMemcpyDeviceToHost);
      cudaFree((void*)value);
    }
  }
};

template <class... P, size_t... I>
void launch(void (*kernel)(P...), const Call& call, std::index_sequence<I...>) {
  kernel<<<call.grid, call.block, call.shared>>>(Passed<P>(call.arguments.at(I)).value...);
}

template <class... P>
cudaError_t launch(void (*kernel)(P...), const Call& call) {
  launch(kernel, call, std::index_sequence_for<P...>());
  return cudaGetLastError();
}

#define LIST_AS(name, ...)          \
  static const auto listed_##name = \
      table().emplace(#name, [](const Call& call) { return launch(__VA_ARGS__, call); })
#define LIST(name) LIST_AS(name, name)

__device__ inline int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Defined in warps.cu.
__device__ float warp_sum(float value);
