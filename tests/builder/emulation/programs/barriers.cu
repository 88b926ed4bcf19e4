// What a thread holds across a barrier, in forms that a rewrite of the kernel could misjudge.
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;

// One block of 64 threads runs the kernel, on zeros. Thread `t` must leave `expected` in out[t].
#define CHECK(kernel, expected)                                      \
  for (int& each : memory) each = 0;                                 \
  kernel<<<1, 64>>>(memory, memory + 64);                            \
  if (cudaDeviceSynchronize()) return puts(#kernel " failed"), 1;    \
  for (int t = 0; t < 64; ++t) {                                     \
    if (memory[t] == (expected)) continue;                           \
    wrong = printf("%s: thread %d has %d\n", #kernel, t, memory[t]); \
    break;                                                           \
  }
#define CHANGE(variable)              \
  __syncthreads();                    \
  if (threadIdx.x == 0) variable = 7; \
  __syncthreads()
#define APPLY(function, argument) (function)(argument)

__managed__ int memory[128];

typedef int Number;
enum Colour { kRed, kBlue = 7 };
__device__ int load(const int* cell) { return *cell; }
__device__ int max(const int* cells, int count) { return cells[count - 1]; }
struct Snapshot {
  int value;
  __device__ Snapshot(const int* cell) : value(*cell) {}
};

__global__ void static_variable(int* out, int*) {
  static int calls;
  const int before = calls;
  CHANGE(calls);
  out[threadIdx.x] = before;
}

__global__ void cast_to_alias(int* out, int* cell) {
  const int before = (Number)*cell;
  CHANGE(*cell);
  out[threadIdx.x] = before;
}

__global__ void call_in_macro(int* out, int* cell) {
  const int before = APPLY(load, cell);
  CHANGE(*cell);
  out[threadIdx.x] = before;
}

__global__ void own_max(int* out, int* cell) {
  const int before = max(cell, 1);
  CHANGE(*cell);
  out[threadIdx.x] = before;
}

__global__ void constructor(int* out, int* cell) {
  const Snapshot before = cell;
  CHANGE(*cell);
  out[threadIdx.x] = before.value;
}

__global__ void enumeration(int* out, int* cell) {
  enum Colour before = (enum Colour)cell[0];
  CHANGE(*cell);
  out[threadIdx.x] = before;
}

__global__ void shared_hides_parameter(int* out, int* cell) {
  {
    __shared__ int cell;
    if (threadIdx.x == 0) cell = 0;
    __syncthreads();
    const int before = cell;
    CHANGE(cell);
    out[threadIdx.x] = before;
  }
  *cell = 0;
}

__global__ void rows_hide_parameter(int* out, int* cell) {
  int* const first = out;
  {
    int (*cell)[1] = (int (*)[1])first;
    (void)cell;
    __syncthreads();
    out[threadIdx.x] = sizeof *cell == sizeof(int) && (void*)cell == first;
  }
  *cell = 0;
}

__global__ void address_of_constant(int* out, int* cell) {
  const int4 edge = {1, 2, 3, 4};
  const int4* source = threadIdx.x % 2 ? &edge : (int4*)cell;
  __syncthreads();
  out[threadIdx.x] = source->z;
}

__global__ void cast_to_reference(int* out, int*) {
  int bits = 1;
  ((unsigned&)bits) += threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = bits;
}

__device__ int constness(int&) { return 0; }
__device__ int constness(const int&) { return 1; }
__global__ void stays_const(int* out, int* phase) {
  const int loaded = *phase++;
  __syncthreads();
  out[threadIdx.x] = constness(loaded);
}

namespace block {
__device__ int min(int x) { return x + threadIdx.x; }
}  // namespace block
__global__ void own_min(int* out, int*) {
  __syncthreads();
  out[threadIdx.x] = block::min(1);
}

__global__ void two_groups(int* out, int*) {
  {
    auto group = cg::this_thread_block();
    group.sync();
  }
  if (threadIdx.x < 32) {
    auto group = cg::coalesced_threads();
    group.sync();
    atomicAdd(out + threadIdx.x + 32, 1);
  }
  __syncthreads();
  if (threadIdx.x >= 32) out[threadIdx.x - 32] = out[threadIdx.x];
}

typedef volatile int Fresh;
__global__ void volatile_alias(int* out, int*) {
  __shared__ Fresh sums[96];
  const int t = threadIdx.x;
  sums[t] = 1;
  __syncthreads();
  if (t < 32) {
    for (int step = 32; step; step /= 2) sums[t] += sums[t + step];
  }
  __syncthreads();
  out[t] = sums[0];
}

__device__ void fold(volatile int* sums, int t) {
  for (int step = 32; step; step /= 2) sums[t] += sums[t + step];
}
__global__ void volatile_in_loop(int* out, int*) {
  __shared__ int sums[64];
  for (int turn = 0; turn < 2; ++turn) {
    sums[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x < 32) fold(sums, threadIdx.x);
    __syncthreads();
    out[threadIdx.x] += sums[0];
    __syncthreads();
  }
}

int main() {
  int wrong = 0;
  CHECK(static_variable, 0)
  CHECK(cast_to_alias, 0)
  CHECK(call_in_macro, 0)
  CHECK(own_max, 0)
  CHECK(constructor, 0)
  CHECK(enumeration, kRed)
  CHECK(shared_hides_parameter, 0)
  CHECK(rows_hide_parameter, 1)
  CHECK(address_of_constant, t % 2 * 3)
  CHECK(cast_to_reference, t + 1)
  CHECK(stays_const, 1)
  CHECK(own_min, t + 1)
  CHECK(two_groups, 1)
  CHECK(volatile_alias, 64)
  CHECK(volatile_in_loop, 128)
  if (!wrong) puts("passed");
}
