#include "corpus.h"

__global__ void write_seven(int* out);
void launch_write_one(int* out);

extern "C" void run() {
  int* out = zeros(2);
  launch_write_one(out);
  int* second = out + 1;
  void* args[] = {&second};
  CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(write_seven), 1, 1, args, 0, nullptr));
  print(out, 2);
}
