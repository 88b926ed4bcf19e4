// Kernels whose parameters refer to managed memory.
#include <cstdio>

struct Counts {
  int values[4];
};

__global__ void add(Counts& counts, const int& step, const Counts&) {
  counts.values[threadIdx.x] += step;
}

template <class T>
__global__ void reverse(T (&values)[4]) {
  const T other = values[3 - threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = other;
}

int main() {
  Counts* counts;
  cudaMallocManaged(&counts, 2 * sizeof *counts);
  counts[0] = {{1, 2, 3, 4}};
  counts[1] = {{10}};
  int* step = counts[1].values;
  add<<<1, 4>>>(counts[0], *step, counts[1]);
  void* arguments[] = {&counts, &step, &counts};
  cudaLaunchKernel((void*)add, 1, 4, arguments, 0, nullptr);
  reverse<<<1, 4>>>(counts->values);
  const bool ran = !cudaDeviceSynchronize();
  puts(ran && counts->values[0] == 24 && counts->values[3] == 21 ? "passed" : "failed");
}
