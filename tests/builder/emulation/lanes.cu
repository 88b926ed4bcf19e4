// Kernels that count on how a warp runs, without saying so. Each takes one array of numbers.
#include <algorithm>

__device__ void finish_sum(volatile int* s, int t) {
  s[t] += s[t + 32];
  s[t] += s[t + 16];
  s[t] += s[t + 8];
  s[t] += s[t + 4];
  s[t] += s[t + 2];
  s[t] += s[t + 1];
}

__global__ void unrolled_sum(int* x) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  s[t] = x[t];
  __syncthreads();
  if (t < 32) finish_sum(s, t);
  if (t == 0) x[0] = s[0];
}

__global__ void guarded_sum(int* x) {
  __shared__ volatile int spare[1], s[64];
  const int t = threadIdx.x, lane = t % 32;
  int sum = spare[0] = 0;
  s[t] = sum = x[t];
  for (int by = 16; by; by /= 2)
    if (lane < by) s[t] = sum = sum + s[t + by];
  x[t] = s[t - lane];
}

__global__ void scan(int* x) {
  __shared__ int memory[64];
  auto* s = static_cast<volatile int*>(memory);
  const int t = threadIdx.x;
  s[t] = x[t];
  for (int by = 1; by < 32; by *= 2) {
    if (t % 32 >= by) s[t] = s[t] + s[t - by];
  }
  x[t] = s[t];
}

// More lanes take part in each turn.
__global__ void spread(int* x) {
  extern __shared__ volatile int s[];
  const int t = threadIdx.x, lane = t % 32;
  s[t] = x[t];
  int by = 1;
  do {
    if (lane >= by && lane < 2 * by) s[t] = s[t - by];
  } while ((by *= 2) < 32);
  x[t] = s[t];
}

__global__ void rotate(int* x) {
  volatile int* v = x;
  v[threadIdx.x] = v[threadIdx.x / 32 * 32 + (threadIdx.x + 31) % 32];
}

// The same scan, with each step spelled in another way.
typedef volatile int Cell;
using Cells = Cell*;
struct Row {
  int cells[64];
};
__global__ void spellings(int* x) {
  __shared__ Row row;
  int* s = row.cells;
  const int t = threadIdx.x, lane = t % 32;
  Cells own = s + t;
  volatile Row* whole = &row;
  *own = x[t];
  if (lane >= 1) *own += own[-1];
  if (lane >= 2) ((volatile int*)s)[t] += reinterpret_cast<volatile int*>(s)[t - 2];
  if (lane >= 4) *(own + 0) = *(own - 4) + *own;
  if (lane >= 8) *(Cell*)&s[t] += *(volatile int*)(s + t - 8);
  if (lane >= 16) whole->cells[t] += whole->cells[t - 16];
  x[t] = *own;
}

template <int N>
__device__ int company() {
  return N * __popc(__activemask());
}
struct Counter {
  __device__ int count() const { return company<1>(); }
};

__global__ void branches(int* x) {
  const Counter counter;
  const int t = threadIdx.x;
  x[t] = t % 4 ? counter.count() : counter.count();
  if (t % 2) x[t] += 100 * counter.count();
  x[t] += 10000 * counter.count();
}

__global__ void locks(int* x) {
  const bool leads = threadIdx.x % 32 == 0;
  while (leads && atomicOr(x, 1) & 1) {
  }
  __syncwarp();
  atomicAdd(x + 2, 1);
  __syncwarp();
  if (leads) atomicAnd(x, ~1);

  // This wait changes the counter all the time.
  while (leads && atomicAdd(x + 1, 1)) atomicSub(x + 1, 1);
  __syncwarp();
  atomicAdd(x + 2, 1);
  __syncwarp();
  if (leads) atomicSub(x + 1, 1);
}

__global__ void flags(int* x) {
  volatile int* v = x;
  if (threadIdx.x == 0) {
    while (!atomicMax(x, 0)) {
    }
    while (!v[1]) {
    }
    v[2] = 3;
  }
  if (threadIdx.x == 32) atomicExch(x, 1);
  if (threadIdx.x == 1) v[1] = 2;
}

using namespace std;
__global__ void clamp_nan(float* x) {
  x[1] = max(x[0], 1.f);
  x[2] = min(double(x[0]), 2.0);
  x[3] = max(3, 2) + max(0.f, -1.0);
}
float on_host(float x) { return max<float>(x, 1); }
