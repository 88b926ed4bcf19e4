// Kernels whose threads meet at barriers, or through atomics.
#include "table.cuh"

template <class T>
__global__ void tree_sum(const T* x, T* sums, int n) {
  extern __shared__ __align__(8) unsigned char raw[];
  T* part = reinterpret_cast<T*>(raw);
  part[threadIdx.x] = thread_number() < n ? x[thread_number()] : 0;
  for (unsigned half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}
LIST_AS(tree_sum_int, tree_sum<int>);
LIST_AS(tree_sum_double, tree_sum<double>);

__device__ float block_sum(float value) {
  __shared__ float sums[32];
  value = warp_sum(value);
  __syncthreads();
  if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = value;
  __syncthreads();
  return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? sums[threadIdx.x % 32] : 0);
}

__global__ void dot(const float* x, const float* y, float* out, int n) {
  float sum = 0;
  for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}
LIST(dot);

__global__ void layer_norm(float* x, int n) {
  x += blockIdx.x * n;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[i];
  const float mean = block_sum(sum) / n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) squares += (x[i] - mean) * (x[i] - mean);
  const float scale = rsqrtf(block_sum(squares) / n);
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = (x[i] - mean) * scale;
}
LIST(layer_norm);

__device__ unsigned finished = 0;

__global__ void last_block_sum(const float* x, volatile float* parts, float* out) {
  __shared__ bool is_last;
  const float sum = block_sum(x[thread_number()]);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  const float total = block_sum(threadIdx.x < gridDim.x ? parts[threadIdx.x] : 0);
  if (threadIdx.x == 0) *out = total;
}
LIST(last_block_sum);

extern __shared__ int scratch[];

__global__ void doubling_scan(int* x) {
  const int t = threadIdx.x;
  scratch[t] = x[thread_number()];
  for (int step = 1; step < int(blockDim.x); step *= 2) {
    __syncthreads();
    const int left = t >= step ? scratch[t - step] : 0;
    __syncthreads();
    scratch[t] += left;
  }
  x[thread_number()] = scratch[t];
}
LIST(doubling_scan);

template <int N>
__global__ void __launch_bounds__(N / 2, 1) sweep_scan(int* x) {
  __shared__ int s[N];
  const int t = threadIdx.x;
  s[2 * t] = x[2 * t], s[2 * t + 1] = x[2 * t + 1];
  for (int step = 1; step < N; step *= 2) {
    __syncthreads();
    if (const int i = 2 * step * (t + 1) - 1; i < N) s[i] += s[i - step];
  }
  if (t == 0) s[N - 1] = 0;
  for (int step = N / 2; step; step /= 2) {
    __syncthreads();
    if (const int i = 2 * step * (t + 1) - 1; i < N) {
      const int left = s[i - step];
      s[i - step] = s[i];
      s[i] += left;
    }
  }
  __syncthreads();
  x[2 * t] = s[2 * t], x[2 * t + 1] = s[2 * t + 1];
}
LIST_AS(sweep_scan, sweep_scan<2048>);
LIST_AS(bounded, sweep_scan<64>);

// Each block waits for the one before it.
__global__ void chained_scan(const float* x, volatile float* totals, volatile int* ready,
                             int* ticket) {
  __shared__ int turn;
  if (threadIdx.x == 0) turn = atomicAdd(ticket, 1);
  __syncthreads();
  const float sum = block_sum(x[turn * blockDim.x + threadIdx.x]);
  if (threadIdx.x) return;
  while (turn && !ready[turn - 1]) continue;
  __threadfence();
  totals[turn] = sum + (turn ? totals[turn - 1] : 0);
  __threadfence();
  ready[turn] = 1;
}
LIST(chained_scan);

__global__ void shared_histogram(const unsigned char* x, unsigned* bins, int n) {
  __shared__ unsigned local[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) local[i] = 0;
  __syncthreads();
  for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[x[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += blockDim.x) atomicAdd(&bins[i], local[i]);
}
LIST(shared_histogram);

__global__ void weighted_histogram(const int* x, const double* weights, double* bins) {
  atomicAdd(&bins[x[thread_number()]], weights[thread_number()]);
}
LIST(weighted_histogram);

__global__ void every_atomic(const int* x, int* out, unsigned long long* wide, unsigned* rings) {
  const int v = x[thread_number()];
  atomicMin(&out[0], v), atomicMax(&out[1], v), atomicSub(&out[2], v);
  atomicAnd(&out[3], v | 0x55), atomicOr(&out[4], v & 0x5a5), atomicXor(&out[5], v);
  atomicAdd(&out[7], atomicExch(&out[6], v));
  atomicAdd(wide, 1ull << 33);
  atomicInc(&rings[0], 999), atomicDec(&rings[1], 999);
}
LIST(every_atomic);

__global__ void float_max(const float* x, int* most) {
  const float v = x[thread_number()];
  for (int seen = *most, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(most, assumed, __float_as_int(fmaxf(v, __int_as_float(assumed))));
  }
}
LIST(float_max);

__global__ void locked_count(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}
LIST(locked_count);

// Each thread waits for a later one.
__global__ void relay(int* order) {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  while (turn != int(threadIdx.x)) continue;
  order[threadIdx.x] = atomicAdd(&order[blockDim.x], 1);
  __threadfence_block();
  turn = threadIdx.x - 1;
}
LIST(relay);

__constant__ float kWeights[5] = {1, -2, 4, 3, 5};

__global__ void halo_stencil(const float* x, float* out, int n) {
  __shared__ float tile[128 + 4];
  for (int i = threadIdx.x; i < 132; i += 128) {
    tile[i] = x[min(max(int(blockIdx.x) * 128 + i - 2, 0), n - 1)];
  }
  __syncthreads();
  float sum = 0;
#pragma unroll 5
  for (int i = 0; i < 5; ++i) sum += kWeights[i] * tile[threadIdx.x + i];
  if (thread_number() < n) out[thread_number()] = sum;
}
LIST(halo_stencil);

__global__ void life(int* cells, int generations) {
  __shared__ int board[16][32];
  const int x = threadIdx.x, y = threadIdx.y;
  int self = cells[32 * y + x];
  while (generations--) {
    board[y][x] = self;
    __syncthreads();
    int around = -self;
    for (int i = 0; i < 9; ++i) around += board[(y + 15 + i / 3) % 16][(x + 31 + i % 3) % 32];
    self = around == 3 || (self && around == 2);
    __syncthreads();
  }
  cells[32 * y + x] = self;
}
LIST(life);

__global__ void transpose(const float* __restrict__ x, float* __restrict__ out, int rows,
                          int columns) {
  __shared__ float tile[32][33];
  int c = blockIdx.x * 32 + threadIdx.x, r = blockIdx.y * 32 + threadIdx.y;
  for (int i = 0; i < 32; i += 8) {
    if (c < columns && r + i < rows)
      tile[threadIdx.y + i][threadIdx.x] = __ldg(&x[(r + i) * columns + c]);
  }
  __syncthreads();
  r = blockIdx.y * 32 + threadIdx.x, c = blockIdx.x * 32 + threadIdx.y;
  for (int i = 0; i < 32; i += 8) {
    if (r < rows && c + i < columns) out[(c + i) * rows + r] = tile[threadIdx.x][threadIdx.y + i];
  }
}
LIST(transpose);

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  extern __shared__ float tiles[][8][8];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 8) {
    tiles[0][y][x] = a[row * n + start + x];
    tiles[1][y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 8; ++k) sum = __fmaf_rn(tiles[0][y][k], tiles[1][k][x], sum);
    __syncthreads();
  }
  c[row * n + column] = sum;
}
LIST(matmul);

__global__ void bitonic_sort(int* x) {
  const unsigned t = threadIdx.x;
  x += blockIdx.x * blockDim.x;
  for (unsigned size = 2; size <= blockDim.x; size *= 2) {
    for (unsigned step = size / 2; step; step /= 2) {
      const int mine = x[t], other = x[t ^ step];
      __syncthreads();
      x[t] = !(t & step) == !(t & size) ? min(mine, other) : max(mine, other);
      __syncthreads();
    }
  }
}
LIST(bitonic_sort);

__global__ void block_votes(const int* x, int3* out) {
  const int v = x[thread_number()];
  out[thread_number()] =
      make_int3(__syncthreads_count(v), !!__syncthreads_and(v), !!__syncthreads_or(v));
}
LIST(block_votes);

extern __shared__ int scratch[];

// Threads at both ends of the block leave before the barrier.
__global__ void reverse_middle(int* x, unsigned first, unsigned last) {
  if (threadIdx.x < first || threadIdx.x > last) return;
  scratch[threadIdx.x] = x[thread_number()];
  __syncthreads();
  x[thread_number()] = scratch[first + last - threadIdx.x];
}
LIST(reverse_middle);

// A GPU may hang in these, so they run emulated only.
__global__ void split_barrier(int* x) {
  if (threadIdx.x % 2) {
    __syncthreads();  // odd
    x[0] = 1;
  } else {
    __syncthreads();  // even
  }
}
LIST(split_barrier);

__global__ void stranded_shuffle(int* x) {
  if (threadIdx.x < 16) x[0] = __shfl_sync(kAll, 1, 0);  // stranded
  __syncthreads();
}
LIST(stranded_shuffle);
