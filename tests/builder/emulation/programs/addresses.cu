// Kernels and variables that are known only by their addresses, and blocks that wait for others.
#include <cstdio>
#include <type_traits>

#define CHECK(claim) \
  if (!(claim)) return printf("line %d: %s\n", __LINE__, #claim), 1

template <class A, class B>
struct Pair {
  A a;
  B b;
};

__managed__ int out[4];
namespace tables {
__device__ int twice(int x) { return 2 * x; }
__constant__ float weights[2][3] = {{1, 2, 3}, {4, 5, 6}}, bias = 7;
__device__ Pair<int, char> pair{1, 2};
__device__ int (*change)(int) = twice;
}  // namespace tables

__global__ void plain(char a, double b, Pair<int, long> c = {}) { *out = a + int(b) + c.b; }
__global__ void overloaded(int x) { *out = tables::change(x); }
__global__ void overloaded(float, float x) { *out = int(x * tables::weights[1][2] + tables::bias); }
__global__ void none(void) { *out = 11; }
template <class T, int N = 3, class = std::enable_if_t<(N > 0)>, unsigned = 1>
__global__ void __launch_bounds__(64) times(const T* x) {
  *out = N * int(*x);
}
template <>
__global__ void times<char, 1>(const char*) {
  *out = -1;
}
template <template <class, class> class P, class... T>
static __global__ void sum(P<int, int> p, T... x) {
  *out = (p.a + ... + x);
}

// Each block waits for the next, which a machine with few cores has not started.
__global__ void backwards(int* turn) {
  if (threadIdx.x == 0) {
    while (atomicMax(turn, 0) != int(gridDim.x - 1 - blockIdx.x)) {
    }
    atomicAdd(turn, 1);
  }
}

template <class... Arguments>
int launch(const void* stored, Arguments... arguments) {
  void* pointers[] = {&arguments..., nullptr};
  const cudaError_t error = cudaLaunchKernel(stored, 1, 1, pointers, 0, nullptr);
  return error || cudaDeviceSynchronize() ? -100 : *out;
}

int main() {
  CHECK(launch((void*)plain, char(1), 2.0, Pair<int, long>{0, 4}) == 7);
  CHECK(launch((void*)static_cast<void (*)(int)>(overloaded), 4) == 8);
  CHECK(launch((void*)static_cast<void (*)(float, float)>(overloaded), 0.f, 2.f) == 19);
  CHECK(launch((void*)none) == 11);
  out[1] = 5;
  CHECK(launch((void*)times<int>, out + 1) == 15);
  CHECK(launch((void*)times<int, 4>, out + 1) == 20);
  CHECK(launch((void*)times<char, 1>, out + 1) == -1);
  CHECK(launch((void*)sum<Pair, int, short>, Pair<int, int>{1, 0}, 2, short(3)) == 6);

  cudaFuncAttributes attributes;
  const void* stored = (void*)times<int>;
  CHECK(!cudaFuncGetAttributes(&attributes, stored) && attributes.maxThreadsPerBlock == 64);
  CHECK(cudaLaunchKernel((void*)puts, 1, 1, nullptr, 0, nullptr) != cudaSuccess);
  cudaGetLastError();

  *out = 0;
  backwards<<<70, 32>>>(out);
  CHECK(!cudaDeviceSynchronize() && *out == 70);
  puts("passed");
}
