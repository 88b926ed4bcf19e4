// CUB's small types, and what it knows of numbers.
#pragma once

#include <iterator>
#include <limits>

#include "../../cuda_runtime.h"

#define CUB_NS_QUALIFIER ::cub
#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))
#define CUB_QUOTIENT_FLOOR(x, y) ((x) / (y))
#define CUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))
#define CUB_ROUND_UP_NEAREST(x, y) (CUB_QUOTIENT_CEILING(x, y) * (y))
#define CUB_ROUND_DOWN_NEAREST(x, y) (CUB_QUOTIENT_FLOOR(x, y) * (y))

namespace cub {

struct NullType {};

template <int N>
struct Int2Type {
  enum { VALUE = N };
};

template <int N>
struct Log2 {
  enum { VALUE = N <= 1 ? 0 : 32 - __builtin_clz(N - 1) };
};

template <int N>
struct PowerOfTwo {
  enum { VALUE = (N & (N - 1)) == 0 };
};

template <class N, class D>
constexpr N DivideAndRoundUp(N n, D d) {
  return N(n / d + (n % d != 0));
}

template <class T>
struct Uninitialized {
  alignas(T) unsigned char storage[sizeof(T)];
  T& Alias() { return reinterpret_cast<T&>(*this); }
};

template <class K, class V>
struct KeyValuePair {
  using Key = K;
  using Value = V;
  Key key;
  Value value;

  KeyValuePair() = default;
  KeyValuePair(const Key& key, const Value& value) : key(key), value(value) {}
  bool operator!=(const KeyValuePair& other) const {
    return value != other.value || key != other.key;
  }
};

template <class T>
struct DoubleBuffer {
  T* d_buffers[2] = {};
  int selector = 0;

  DoubleBuffer() = default;
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  T* Current() { return d_buffers[selector]; }
  T* Alternate() { return d_buffers[selector ^ 1]; }
};

template <class T, class Iterator = T*>
class FutureValue {
 public:
  using value_type = T;
  explicit FutureValue(Iterator place) : place_(place) {}
  operator T() const { return *place_; }

 private:
  Iterator place_;
};

namespace detail {

template <class Iterator>
using Value = typename std::iterator_traits<Iterator>::value_type;

// An output iterator need not have a type.
template <class Iterator, class Otherwise>
using ValueOr = std::conditional_t<std::is_void_v<Value<Iterator>>, Otherwise, Value<Iterator>>;

// __half and __nv_bfloat16, whose headers are not included.
template <class T>
constexpr bool is_small_float =
    std::is_class_v<T> && sizeof(T) == 2 && std::is_constructible_v<T, float>;

template <class T>
T extreme(bool highest) {
  if constexpr (std::numeric_limits<T>::is_specialized) {
    return highest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
  } else {
    static_assert(is_small_float<T>, "std::numeric_limits does not know this type");
    T value(highest ? __builtin_inff() : -__builtin_inff());
    const uint16_t finite = uint16_t(cuwheel::bits_of(value) - 1);
    memcpy(static_cast<void*>(&value), &finite, sizeof finite);
    return value;
  }
}

// A key's place in a radix sort. The zeros are equal, and a NaN is beyond the infinity of its sign.
struct Digits {
  bool descending;
  int begin_bit, end_bit;

  template <class Key>
  uint64_t operator()(const Key& key) const {
    constexpr bool kIsFloat = std::is_floating_point_v<Key> || is_small_float<Key>;
    static_assert((kIsFloat || std::is_integral_v<Key>) && sizeof key <= 8,
                  "an emulated radix sort requires numbers of at most 8 bytes as its keys");
    constexpr uint64_t kSign = uint64_t(1) << (8 * sizeof key - 1);
    uint64_t bits = cuwheel::bits_of(key);
    if (kIsFloat) {
      bits = bits > kSign ? ~bits : bits | kSign;
    } else if (std::is_signed_v<Key>) {
      bits ^= kSign;
    }
    if (end_bit <= begin_bit) return 0;
    const int count = min(end_bit, int(8 * sizeof key)) - begin_bit;
    return (descending ? ~bits : bits) >> begin_bit & ~uint64_t(0) >> (64 - count);
  }
};

}  // namespace detail

template <class T>
struct NumericTraits {
  static T Max() { return detail::extreme<T>(true); }
  static T Lowest() { return detail::extreme<T>(false); }
};

template <class T>
struct Traits : NumericTraits<std::remove_cv_t<T>> {};

template <class T>
struct FpLimits : NumericTraits<T> {};

}  // namespace cub
