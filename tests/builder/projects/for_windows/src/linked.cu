#include "shapes.cuh"

static __constant__ int factor = 7;

extern "C" __global__ void linked(int* out) {
  void* memory[2];
  *out = make_square(memory)->corners() * factor + offset;
}

// This use, after the kernel's, makes clang rename the variable.
void set_factor(int value) { cudaMemcpyToSymbol(factor, &value, sizeof value); }
