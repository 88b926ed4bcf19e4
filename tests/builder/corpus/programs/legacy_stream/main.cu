#include "corpus.h"

__global__ void mark(int* out) { *out = 1; }

extern "C" void run() {
  int* out = zeros(1);
  mark<<<1, 1>>>(out);
  finish();
  CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed));
  mark<<<1, 1>>>(out);
  puts(cudaGetErrorName(cudaGetLastError()));
}
