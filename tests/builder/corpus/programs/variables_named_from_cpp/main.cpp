#include "corpus.h"

extern __constant__ int gain;
extern __device__ int last;
extern __device__ int spare;
void launch_amplify(int* out, int x);

extern "C" void run() {
  const int five = 5;
  CHECK(cudaMemcpyToSymbol(&gain, &five, sizeof five));
  int* out = zeros(1);
  launch_amplify(out, 6);
  print(out, 1);
  int values[2] = {};
  CHECK(cudaMemcpyFromSymbol(&values[0], &last, sizeof(int)));
  CHECK(cudaMemcpyFromSymbol(&values[1], &spare, sizeof(int)));
  printf("%d %d\n", values[0], values[1]);
}
