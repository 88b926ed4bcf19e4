// Device code sees an architecture, host code does not, and both see the toolkit's version.
#include <cassert>
#include <cstdio>
#include <type_traits>

#define CHECK(claim) \
  if (!(claim)) return printf("line %d: %s\n", __LINE__, #claim), 1

#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 == CUDART_VERSION
#define BOTH __host__ __device__
#endif

#ifdef __CUDA_ARCH__
#include <cuda_fp16.h>
#define WHERE __CUDA_ARCH__
#define EITHER __device__ __forceinline__
#else
#include <string>
#define WHERE 0
#define EITHER inline
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 600
namespace old {
__device__ int stand_in() { return 0; }
}  // namespace old
#else
namespace old {
__device__ float halved(float x) { return __half2float(__float2half(x)) / 2; }
__device__ int stand_in(int x = 6) { return int(halved(x)); }
}  // namespace old
#endif

namespace tuning {
#if __CUDA_ARCH__ >= 700
constexpr int kTile = 32;
using Word = long long;
#else
constexpr int kTile = 16;
using Word = short;
#endif
constexpr int kArea = kTile * kTile;
struct Tile {
  Word cells[kTile];
};
}  // namespace tuning

BOTH constexpr int architecture() { return WHERE; }
BOTH int where() { return WHERE; }
EITHER int doubled() { return 2 * WHERE; }
template <class T>
BOTH T area() {
  return tuning::kArea;
}

class Counter {
 public:
  BOTH explicit Counter(int start) : count_{start} { count_ += WHERE; }
  BOTH int next() {
#ifdef __CUDA_ARCH__
    return step();
#else
    return int(std::to_string(count_).size());
#endif
  }
#ifdef __CUDA_ARCH__
 private:
  __device__ int step() { return ++count_; }
#endif

 private:
  int count_;
};

__managed__ int seen[10];

template <class Work>
__global__ void look(Work work) {
#if __CUDA_ARCH__ >= 530
  seen[0] = __CUDA_ARCH__;
#else
  assert(0);
#endif
  seen[1] = where();
  seen[2] = std::integral_constant<int, architecture()>::value;
#ifdef __CUDA_ARCH__
  seen[3] = doubled();
#endif
  seen[4] = area<int>();
  seen[5] = sizeof(tuning::Tile);
  seen[6] = Counter(1).next();
  seen[7] = old::stand_in();
  seen[8] = work();
}

int main() {
  const auto work = [] BOTH { return WHERE + 1; };
  look<<<1, 1>>>(work);
  cudaDeviceProp device;
  CHECK(!cudaDeviceSynchronize() && !cudaGetDeviceProperties(&device, 0));
  const int arch = 100 * device.major + 10 * device.minor;
  CHECK(seen[0] == arch && seen[1] == arch && seen[2] == arch && seen[3] == 2 * arch);
  CHECK(seen[4] == 1024 && seen[5] == 256 && seen[6] == arch + 2 && seen[7] == 3);
  CHECK(seen[8] == arch + 1 && work() == 1);
  CHECK(where() == 0 && architecture() == 0 && area<int>() == 256 && sizeof(tuning::Tile) == 32);
  CHECK(Counter(100).next() == 3 && WHERE == 0);
  puts("passed");
}
