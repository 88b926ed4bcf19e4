#include "corpus.h"

__constant__ int width;
__device__ int base = 200;

__global__ void second(int* out) { *out = base + width; }

void set_other(int value) { CHECK(cudaMemcpyToSymbol(width, &value, sizeof value)); }

void launch_other(int* out) { second<<<1, 1>>>(out); }
