// Valid code of the kinds that rewriting operators could break or change, and the forms in which
// the rewriter must still find them. Prints the line of each check that fails.
#include <cuda_fp16.h>

#include <climits>
#include <cstdint>
#include <cstdio>
#include <type_traits>

#define CHECK(...) \
  if (!(__VA_ARGS__)) printf("line %d\n", __LINE__)

struct Bits {
  unsigned low : 3, high : 9;
  int sign : 4;
};
struct __attribute__((packed)) Packed {
  char first;
  int count;
  float share;
};
struct Limits {
  static const int kStep = 4;  // It has no definition.
};
template <int N, class T = int>
struct Box {
  static constexpr int value = N;
  T content;
};
template <class T>
constexpr int kBytes = sizeof(T);
enum Flag { kOne = 1, kTwo };
__device__ int operator<<(Flag, int) { return -7; }

struct Logger {
  int sum;
  template <class T>
  __device__ Logger& operator<<(const T& value) {
    sum += sizeof value;
    return *this;
  }
  __device__ Logger& operator>>(int& target) {
    target = sum;
    return *this;
  }
  __device__ Logger& operator<<(float (*)(float)) { return *this; }
};
struct View {
  const float* address;
  __device__ View(const float& x) : address(&x) {}
};
template <class T>
struct Owner {
  T value;
  __device__ Owner(T x) : value(x) {}
  __device__ Owner(Owner&& other) : value(other.value) { other.value = 0; }
};
struct Pinned {
  int value;
  __device__ Pinned(int x) : value(x) {}
  Pinned(const Pinned&) = delete;
};
template <class T>
struct Cell {
  T content;
  __device__ T rounded(float x) const;
  __device__ int operator()(float x) const { return x; }
};
template <class T>
__device__ T Cell<T>::rounded(float x) const {
  return x;
}

namespace geometry {
__device__ float2 operator/(float2 a, int b) { return {a.x / b, a.y / b}; }
__device__ float halved(float2 a, int b) { return (a / b).y; }
__device__ float fmax(float, float) { return 5; }
__device__ float own(float x) { return fmax(x, x); }
}  // namespace geometry
__device__ float2 fminf(float2 a, float2 b) { return {fminf(a.x, b.x), fminf(a.y, b.y)}; }

__device__ float twice(float x) { return 2 * x; }
__device__ int twice(int x) { return 2 * x; }
template <class T>
__device__ T same(T x) {
  return x;
}
// nvcc takes it that a count is in range, and would settle `1u << n == 0` without shifting.
template <class T>
__device__ T hidden(T x) {
  volatile T stored = x;
  return stored;
}
template <class To, class From>
__device__ To moved(From x) {
  return x;
}
template <class T>
__device__ T made(int x) {
  T result(x);
  return result;
}
template <class T>
__device__ T in_place(int x) {
  return T(x);
}
template <class... T>
__device__ int folded(T... x) {
  return (x << ...) + (64 / ... / x) + (same(8 / x) + ...);
}
template <int N>
__device__ unsigned mask() {
  return (1u << N) - 1;
}
__device__ auto trailing(float x) -> unsigned { return x; }
__host__ __device__ constexpr int steps(int a, int b, double c) {
  int whole = c;
  whole <<= b;
  whole /= a;
  whole += c;
  return whole % b;
}
static_assert(steps(2, 5, 3.5) == 1);

__device__ void members(int two, float huge) {
  Bits bits = {5, 300, -2};
  CHECK(bits.low / -two == -2 && (bits.low << two) - 21 < 0 && 600 / bits.high == 2);
  bits.high >>= two;
  bits.low += huge > 0 ? 1.5f : 0.f;
  bits.sign = two * 1.6f;
  CHECK(bits.high == 75 && bits.low == 6 && bits.sign == 3 && (1 << bits.low) == 64);
  Packed packed = {1, 8, 2.5f};
  packed.count /= two;
  packed.count <<= two;
  Box<1> box = {packed.count};
  box.content = packed.share;
  packed.count = huge;
  CHECK(box.content == 2 && packed.count == INT_MAX && 8 / Limits::kStep == two);
  int Box<1>::* member = &Box<1>::content;
  CHECK(8 / box.*member == 4 && (&box)->*member << two == 8);
  box.*member = huge;
  CHECK(box.content == INT_MAX);
}

__device__ void classes(int two, float huge) {
  Logger logger = {0};
  int seen = 0;
  logger << two << 1.0 << "abc" << twice >> seen;
  CHECK(seen == 16 && (kOne << two) == -7 && geometry::halved({2, 6}, two) == 3);
  using Reference = View;
  const Reference view = huge;
  View other = 1.f * two > 0 ? huge : huge;
  other = huge;
  CHECK(view.address == &huge && other.address == &huge);
  CHECK(moved<Owner<int>>(Owner<int>(two)).value == 2 && made<Owner<int>>(two).value == 2);
  using Fixed = Pinned;
  const Fixed fixed = in_place<Pinned>(two);
  Owner deduced = Owner<int>(two);
  CHECK(fixed.value == 2 && deduced.value == 2 && geometry::own(huge) == 5);
  struct Local {
    unsigned bit;
    __device__ Local(int n) : bit(1u << n) {}
    __device__ int whole(float x) const { return x; }
  };
  CHECK(hidden(Local(16 * two).bit) == 0 && Local(0).whole(huge) == INT_MAX);
  __half h = 6;
  h = h / __half(two);
  h += __half(1);
  CHECK(float(h) == 4 && signbit(fminf(float2{0.f * two, 1}, float2{-0.f * two, 2}).x));
}

__device__ void declarations(int two, float huge) {
  using Pointer = float*;
  typedef float (*Function)(float);
  Pointer none = 0, null = NULL, some = &huge;
  none = (0);
  Function function = twice;
  function = same<float>;
  function = &twice;
  float (*plain)(float) = twice;
  int row[2] = {two, 8 / two}, *first = row, &second = row[1], third = huge;
  int (*whole)[2] = &row;
  auto [x, y] = row;
  auto copy = huge, another = copy;
  char text[] = "ab";
  const int& bound = 1.5f * two;
  int direct(huge);
  CHECK(!none && !null && some && function(1) == plain(1) && *first == x && second == y);
  CHECK(third == INT_MAX && (*whole)[1] == 4 && another == huge && text[1] && bound == 3);
  const uchar2 pixel = make_uchar2(-1.5f * two, same<float>(huge));
  CHECK(direct == INT_MAX && pixel.x == 0 && pixel.y == 255);
  float2 pair;
  pair = {1, 2};
  pair = float2{huge, 8.f / two};
  volatile int shaky = 64;
  shaky >>= two;
  shaky /= two;
  shaky += 0.5f * two;
  CHECK(shaky == 9 && pair.y == 4);
  int* made = new int(8 / two);
  switch (*made) {
    case 8 / Box<2>::value:
      *made = huge;
      break;
    default:
      *made = 0;
  }
  if (int inner = huge) *first = -huge, second = inner;
  for (unsigned i = -huge, j = 1; i < j << two >> two; i += huge) x = i;
  CHECK(*made == INT_MAX && row[0] == INT_MIN && row[1] == INT_MAX && x == 0);
  delete made;
}

template <class T, int K>
__device__ void ambiguities(T two, int many, float huge) {
  Box<1, Box<2, Box<(8 >> K)>>> nested = {};
  Box<16 / K, T> flat = {two};
  CHECK(nested.content.content.value == 2 && flat.value == 8);
  CHECK(32 / kBytes<T> == 8 && 32 / same<T>(two) == 16 && Box<8>::value / two == 4);
  CHECK((two < many >> two) && (two < many && two < many >> 1) && !(two < 1 >> many));
  CHECK(8 / (K)*two == 8 && 8 / (two)-1 == 3 && 8 / (T)-two == -4 && (long)-two / two == -1);
  CHECK(64 / sizeof(T) * two == 32 && sizeof two / two == 2 && folded(1, two) == 48);
  CHECK(hidden(mask<32>()) == ~0u && hidden(1u << many) == 0 && hidden(-two >> many) == -1);
  CHECK(T(huge) == INT_MAX && (T)-huge == INT_MIN && std::int32_t(huge) == INT_MAX);
  CHECK(typename std::make_unsigned<T>::type(-huge) == 0 && (unsigned int)-huge == 0);
  CHECK(trailing(-huge) == 0 && Cell<T>().rounded(huge) == INT_MAX && Cell<T>()(huge) == INT_MAX);
  CHECK(moved<T>(huge) == INT_MAX);
  int count = 0;
  const int once = 8 / ++count;
  CHECK(once == 8 && count == 1);
}

__device__ void lambdas(int two, float huge) {
  constexpr int kParts = 2;
  const auto part = [](float2 x) {
    using geometry::operator/;
    return x / kParts;
  };
  const auto whole = [=](auto x) -> int { return x * huge / two; };
  const int called = [&] { return 8 / two; }() / two;
  int later;
  later = [&, own = two](int by = 4 / Box<2>::value) { return own << by; }();
  CHECK(part({2, 4}).y == 2 && whole(1) == INT_MAX && called == 2 && later == 8);
}

__global__ void all(int two, int many, float huge) {
  members(two, huge);
  classes(two, huge);
  declarations(two, huge);
  ambiguities<int, 2>(two, many, huge);
  lambdas(two, huge);
}

int main(int count, char**) {
  all<<<1, 1>>>(2, 40, 1e20f);
  CHECK(steps(count + 1, 5, 3.5) == 1);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  return 0;
}
