// What every program uses to get results out of the GPU.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    fprintf(stderr, "%s: %s\n", call, cudaGetErrorName(status));
    exit(1);
  }
}

// An array on the GPU.
inline int* zeros(int count) {
  int* values = nullptr;
  CHECK(cudaMalloc(&values, count * sizeof(int)));
  CHECK(cudaMemset(values, 0, count * sizeof(int)));
  return values;
}

// Checks the launches so far, and waits for them.
inline void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

// Prints an array from zeros() on one line, and frees it.
inline void print(int* values, int count) {
  finish();
  for (int i = 0; i < count; ++i) {
    int value = 0;
    CHECK(cudaMemcpy(&value, values + i, sizeof value, cudaMemcpyDeviceToHost));
    printf("%d%c", value, i + 1 < count ? ' ' : '\n');
  }
  CHECK(cudaFree(values));
}
