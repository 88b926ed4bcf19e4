// Kernels that launch kernels, and allocate. nvcc requires -rdc=true.
#include "show.h"

__managed__ long long number;
__managed__ int results[64];

__global__ void append(int digit) { number = 10 * number + digit; }
__global__ void middle(int digit) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(digit + 1);
  append<<<1, 1>>>(digit);
}
__global__ void ordered() {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(6);
  middle<<<1, 1, 0, cudaStreamTailLaunch>>>(7);
  number = 1;
  middle<<<1, 1>>>(2);
  middle<<<1, 1>>>(4);
}

template <int Fanout>
__global__ void tree(int depth) {
  atomicAdd(results + depth, 1);
  if (depth < 3) tree<Fanout><<<2, Fanout, 0, cudaStreamFireAndForget>>>(depth + 1);
}

__global__ void chain(int left) {
  ++number;
  if (left) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(left - 1);
}

__global__ void count_threads(int slot) {
  extern __shared__ int seen[];
  seen[threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  if (!threadIdx.x) results[slot] = seen[blockDim.x - 1];
}
// Lanes take turns between the configuration and the call.
__global__ void shuffled() {
  count_threads<<<1, threadIdx.x + 1, 128>>>(__shfl_xor_sync(~0u, threadIdx.x, 1));
}

__global__ void take_and_free(int* from, int* made) {
  number = *from + *made;
  cudaFree(from);
  delete made;
}
__global__ void copies(const int* source) {
  int* scratch;
  cudaMalloc(&scratch, 8);
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  count_threads<<<1, 9, 64, stream>>>(0);
  cudaMemcpyAsync(scratch, source, 4, cudaMemcpyDeviceToDevice, stream);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(nullptr, event, 0);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
  take_and_free<<<1, 1>>>(scratch, new int(100));
}

__global__ void bad_shape() {
  results[0] = cudaPeekAtLastError();
  append<<<1, 2000>>>(1);
  results[1] = cudaPeekAtLastError();
}

__global__ void wait_for(long long cycles) {
  const unsigned start = unsigned(clock());
  const long long wide_start = clock64();
  while (unsigned(clock()) - start < cycles) {
  }
  number = clock64() - wide_start < 500 * cycles;
}

long long result() {
  DO(cudaGetLastError());
  DO(cudaDeviceSynchronize());
  const long long value = number;
  number = 0;
  return value;
}

int main() {
  ordered<<<1, 1>>>();
  SHOW(result());
  tree<2><<<1, 3>>>(0);
  result();
  printf("tree: %d %d %d %d\n", results[0], results[1], results[2], results[3]);
  chain<<<1, 1>>>(50000);
  SHOW(result());
  shuffled<<<1, 32>>>();
  result();
  for (int lane = 0; lane < 32; ++lane) {
    if (results[lane] != (lane ^ 1) + 1) printf("lane %d has another's configuration\n", lane);
  }
  copies<<<1, 1>>>(results);
  SHOW(result());
  bad_shape<<<1, 1>>>();
  SHOW(result() + results[0]);
  SHOW(results[1]);
  wait_for<<<1, 1>>>(2000000);
  SHOW(result());
  return 0;
}
