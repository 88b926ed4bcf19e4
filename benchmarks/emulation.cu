// The kernels of emulation.py, and the plain loops that they are measured against.
#include <thread>
#include <vector>

constexpr int kTile = 16;

__global__ void saxpy(float a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[kTile][kTile], tile_b[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty, column = blockIdx.x * kTile + tx;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    tile_a[ty][tx] = a[row * n + start + tx];
    tile_b[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tile_a[ty][k] * tile_b[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// The plain loops are written so that the compiler vectorises them.
void saxpy_range(const float* __restrict__ x, float* __restrict__ y, long start, long end) {
  for (long i = start; i < end; ++i) y[i] = 2 * x[i] + y[i];
}

void matmul_rows(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                 long n, long start, long end) {
  for (long i = start; i < end; ++i) {
    for (long j = 0; j < n; ++j) c[i * n + j] = 0;
    for (long k = 0; k < n; ++k) {
      for (long j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

template <class Work>
void on_cores(int cores, long n, Work work) {
  std::vector<std::thread> threads;
  for (int i = 1; i < cores; ++i) threads.emplace_back(work, n * i / cores, n * (i + 1) / cores);
  work(0, n / cores);
  for (std::thread& thread : threads) thread.join();
}

#pragma GCC visibility push(default)
extern "C" {

void emulated_saxpy(const float* x, float* y, int n, int) {
  saxpy<<<(n + 255) / 256, 256>>>(2, x, y, n);
}

void plain_saxpy(const float* x, float* y, int n, int cores) {
  on_cores(cores, n, [=](long start, long end) { saxpy_range(x, y, start, end); });
}

void emulated_matmul(const float* a, const float* b, float* c, int n, int) {
  matmul<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>(a, b, c, n);
}

void plain_matmul(const float* a, const float* b, float* c, int n, int cores) {
  on_cores(cores, n, [=](long start, long end) { matmul_rows(a, b, c, n, start, end); });
}
}
#pragma GCC visibility pop
