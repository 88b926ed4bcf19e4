#include "corpus.h"

__global__ void add_one(int* out) { *out += 1; }

extern "C" void run() {
  int* out = zeros(1);
  add_one<<<1, 1>>>(out);
  finish();
  CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed));
  add_one<<<1, 1>>>(out);
  CHECK(cudaMemsetAsync(out, 0, sizeof(int)));
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  size_t nodes = 0;
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  printf("%zu nodes\n", nodes);
  print(out, 1);
}
