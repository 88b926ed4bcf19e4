// Kernels and device variables in less usual forms. Each kernel is launched by its address.
#include <cstdio>
#include <type_traits>

struct config {
  int step;
};
struct Empty {};
__managed__ int total;

__device__ int one() { return 1; }
typedef int (*Function)();
__device__ Function aliased = one, several[2] = {one, one};
__device__ int (*pointer)() = one;
__device__ int (*pointers[2])() = {one, one};
__device__ int (*const fixed)() = one;
__device__ int (*rows)[4];
__device__ struct {
  int a, b;
} anonymous;
__device__ union Bits {
  int whole;
  float real;
} bits;
__device__ enum { kOff, kOn } state;
__device__ constexpr int kConstant = 2 < 3, kNext = 4;
__device__ __align__(16) float aligned[4], also __attribute__((unused)) = 1;
alignas(16) __constant__ int braced{3}, direct(4);
static __device__ volatile unsigned long long counter;
template <class T>
__device__ T generic;
__device__ std::integral_constant<int, (1 > 0)> wrapped;
__device__ decltype(one()) copied;
#if defined(CUWHEEL_EMULATED) || defined(__CUDACC_RDC__)
extern __device__ int later[];
__device__ int later[3];
extern "C" __device__ int only_declared;
namespace outer {
extern __device__ int qualified;
}
__device__ int outer::qualified = 1;
#endif
namespace {
__device__ int hidden;
}

__global__ void hides_type(config config, const Empty, struct config other) {
  static __device__ int local;
  total += config.step + other.step + local + hidden + counter + kNext - 4;
}
__global__ void odd(int (*function)(), int array[4], int odd[], float (*)[2],
                    unsigned int = 1 < 2) {
  total += !function && !array && !odd;
}
template <class... Types>
__global__ void pack(Types... values) {
  total += (values + ...);
}
template <int N, bool = (N < 4), class = void, std::enable_if_t<(N > 0), int> = 0>
static __global__ void __launch_bounds__(32) defaults(void) {
  total += N;
}
template <int N, bool IsSmall = N<4> __global__ void compares() { total += IsSmall; }
template <class T, std::enable_if_t<std::is_integral<T>{}, int> = 0>
__global__ void braces(int) {
  total += sizeof(T) > 0;
}
template <template <class...> class Holder, class T, unsigned long>
__global__ void holder(typename Holder<T>::type value) {
  total += value;
}
template <class T>
__global__ void special(T);
template <>
__global__ void special(int value) {
  total += value;
}
namespace outer {
__global__ void apart(int);
}
__global__ void outer::apart(int value) { total += value; }
extern "C" __global__ void linked(int* __restrict__ const, int value) { total += value; }
class Private {
  int value_ = 1;
  friend __global__ void befriended(Private);
};
__global__ void befriended(Private from) { total += from.value_; }

template <class... Parameters>
void launch(const char* name, int expected, void (*kernel)(Parameters...), Parameters... values) {
  void* arguments[] = {&values..., nullptr};
  total = 0;
  cudaLaunchKernel((const void*)kernel, 1, 1, arguments, 0, 0);
  if (cudaDeviceSynchronize() || total != expected) printf("%s gives %d\n", name, total);
}
#define LAUNCH(expected, ...) launch(#__VA_ARGS__, expected, __VA_ARGS__)

int main() {
  int* const null = nullptr;
  LAUNCH(3, hides_type, config{1}, Empty{}, config{2});
  LAUNCH(1, odd, Function(), null, null, (float (*)[2])null, 0u);
  LAUNCH(3, pack<int, long>, 1, 2l);
  LAUNCH(2, defaults<2>);
  LAUNCH(1, compares<2>);
  LAUNCH(1, braces<int>, 0);
  LAUNCH(4, (holder<std::common_type, int, 1>), 4);
  LAUNCH(5, special<int>, 5);
  LAUNCH(6, outer::apart, 6);
  LAUNCH(7, linked, null, 7);
  LAUNCH(1, befriended, Private());
  puts("passed");
}
