#pragma once

struct Shape {
  __device__ __noinline__ Shape() {}
  __device__ virtual int corners() const = 0;
};
__device__ Shape* make_square(void* memory);
extern __device__ int offset;
