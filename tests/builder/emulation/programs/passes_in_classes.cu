// Members, overloads and specialisations that depend on the architecture.
#include <cstdio>
#include <initializer_list>

#define BOTH __host__ __device__
#ifdef __CUDA_ARCH__
#define ON_DEVICE 1
#else
#define ON_DEVICE 0
#endif

constexpr int kAlways = 1, kSide = ON_DEVICE;

struct Initialised {
  int same, side, named;
  BOTH Initialised() : same(kAlways), side{ON_DEVICE}, named(kSide) {}
};

struct Methods {
  BOTH constexpr int side() const { return ON_DEVICE; }
  BOTH int outside() const;
};
BOTH int Methods::outside() const { return kSide; }

struct Defaulted {
  BOTH int side(int value = ON_DEVICE) const { return value; }
};
BOTH int defaulted(int value = ON_DEVICE) { return value; }

typedef struct Tag {
  BOTH int side() const { return ON_DEVICE; }
} Aliased;

struct Functor {
  static constexpr int kTile = 16 << ON_DEVICE;
  __device__ int operator()() const { return ON_DEVICE; }
};

BOTH constexpr int overloaded(int) { return 1; }
BOTH constexpr int overloaded(float) { return 5 + ON_DEVICE; }

template <class T>
struct Traits {
  static constexpr int value = 1;
};
template <>
struct Traits<float> {
  static constexpr int value = ON_DEVICE;
};

template <class T>
BOTH constexpr int special() {
  return 1;
}
template <>
BOTH constexpr int special<float>() {
  return ON_DEVICE;
}

typedef enum { kEnumerated = ON_DEVICE } Enumerated;
extern "C" {
BOTH int linked() { return ON_DEVICE; }
}
#ifdef __CUDA_ARCH__
__constant__ int table[] = {1};
#else
const int table[] = {0};
#endif

// Each must be 1 on the device and 0 on the host.
#define SIDES            \
  {Initialised().side,   \
   Initialised().named,  \
   Methods().side(),     \
   Methods().outside(),  \
   Defaulted().side(),   \
   defaulted(),          \
   overloaded(1.0f) - 5, \
   Traits<float>::value, \
   special<float>(),     \
   int(kEnumerated),     \
   linked(),             \
   table[0],             \
   Functor::kTile / 32}

__managed__ int seen[20], count;

template <class Work>
__global__ void look(Work work, Aliased aliased) {
  const int sides[] = SIDES;
  for (int each : sides) seen[count++] = each;
  seen[count++] = work() * aliased.side();
  seen[count++] = overloaded(1) * Traits<int>::value * special<int>() * Initialised().same;
}

int main() {
  look<<<1, 1>>>(Functor(), Aliased());
  if (cudaDeviceSynchronize() || count != 15) return 1;
  for (int i = 0; i < count; ++i) {
    if (seen[i] != 1) printf("device: %d is %d\n", i, seen[i]);
  }
  for (int each : SIDES) {
    if (each) puts("the host sees the device's");
  }
  puts("passed");
}
