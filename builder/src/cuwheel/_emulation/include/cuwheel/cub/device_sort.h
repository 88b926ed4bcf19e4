// The device-wide sorts, which are all stable, and DeviceMerge.
#pragma once

#include <vector>

#include "device.h"
#include "iterators.h"

namespace cub {
namespace detail {

// A sort finds the order of the indices, and then gathers keys and values by it.
struct Ranked {
  uint64_t digits;
  int64_t index;
};
using Order = std::vector<Ranked>;

template <class Less>
void merge_sort(Order& order, Less less) {
  const size_t count = order.size();
  Order merged(count);
  for (size_t run = 1; run < count; run *= 2, order.swap(merged)) {
    for (size_t to = 0; to < count;) {
      const size_t middle = min(to + run, count), end = min(middle + run, count);
      for (size_t a = to, b = middle; to < end; ++to) {
        const bool second = a == middle || (b < end && less(order[b], order[a]));
        merged[to] = order[second ? b++ : a++];
      }
    }
  }
}

inline void sort_by_digits(Order& order, int bits) {
  if (order.size() < 256) {
    return merge_sort(order, [](Ranked a, Ranked b) { return a.digits < b.digits; });
  }
  Order dealt(order.size());
  for (int shift = 0; shift < bits; shift += 8, order.swap(dealt)) {
    size_t starts[257] = {};
    for (const Ranked& item : order) ++starts[(item.digits >> shift & 255) + 1];
    for (int digit = 1; digit < 256; ++digit) starts[digit] += starts[digit - 1];
    for (const Ranked& item : order) dealt[starts[item.digits >> shift & 255]++] = item;
  }
}

// `in` may be `out`.
template <class In, class Out>
void gather(const Order& order, In in, Out out, int64_t begin) {
  std::vector<Value<In>> items;
  items.reserve(order.size());
  for (const Ranked& item : order) items.push_back(in[item.index]);
  for (const Value<In>& item : items) out[begin++] = item;
}

// The values of a sort that has none.
constexpr NullType* kNoValues = nullptr;
inline void gather(const Order&, const NullType*, NullType*, int64_t) {}
inline void gather(const Order&, NullType*, NullType*, int64_t) {}

template <class Key, class T, class Begins, class Ends>
cudaError_t radix_sort(CUWHEEL_STORAGE, const Key* keys, Key* keys_out, const T* in, T* out,
                       int64_t segments, Begins begins, Ends ends, Digits digits,
                       cudaStream_t stream) {
  return detail::run(storage, bytes, stream, [=] {
    Order order;
    for (int64_t segment = 0; segment < segments; ++segment) {
      const int64_t begin = detail::read(begins, segment), end = detail::read(ends, segment);
      order.resize(end > begin ? end - begin : 0);
      for (int64_t i = begin; i < end; ++i) order[i - begin] = {digits(keys[i]), i};
      sort_by_digits(order, min(digits.end_bit, int(8 * sizeof(Key))) - digits.begin_bit);
      detail::gather(order, keys, keys_out, begin);
      detail::gather(order, in, out, begin);
    }
  });
}

}  // namespace detail

// The four forms of a sort. `parameters` follow the arrays, and `arguments` go to `radix_sort`.
// A DoubleBuffer is sorted within its current half.
#define CUWHEEL_LIST(...) __VA_ARGS__
#define CUWHEEL_SORTS(Keys, Pairs, types, parameters, arguments)                                 \
  template <class Key CUWHEEL_LIST types>                                                        \
  static cudaError_t Keys(CUWHEEL_STORAGE, const Key* keys, Key* keys_out,                       \
                          CUWHEEL_LIST parameters, CUWHEEL_STREAM) {                             \
    return detail::radix_sort(storage, bytes, keys, keys_out, detail::kNoValues,                 \
                              detail::kNoValues, CUWHEEL_LIST arguments, stream);                \
  }                                                                                              \
  template <class Key CUWHEEL_LIST types>                                                        \
  static cudaError_t Keys(CUWHEEL_STORAGE, DoubleBuffer<Key>& keys, CUWHEEL_LIST parameters,     \
                          CUWHEEL_STREAM) {                                                      \
    return detail::radix_sort(storage, bytes, keys.Current(), keys.Current(), detail::kNoValues, \
                              detail::kNoValues, CUWHEEL_LIST arguments, stream);                \
  }                                                                                              \
  template <class Key, class T CUWHEEL_LIST types>                                               \
  static cudaError_t Pairs(CUWHEEL_STORAGE, const Key* keys, Key* keys_out, const T* in, T* out, \
                           CUWHEEL_LIST parameters, CUWHEEL_STREAM) {                            \
    return detail::radix_sort(storage, bytes, keys, keys_out, in, out, CUWHEEL_LIST arguments,   \
                              stream);                                                           \
  }                                                                                              \
  template <class Key, class T CUWHEEL_LIST types>                                               \
  static cudaError_t Pairs(CUWHEEL_STORAGE, DoubleBuffer<Key>& keys, DoubleBuffer<T>& values,    \
                           CUWHEEL_LIST parameters, CUWHEEL_STREAM) {                            \
    return detail::radix_sort(storage, bytes, keys.Current(), keys.Current(), values.Current(),  \
                              values.Current(), CUWHEEL_LIST arguments, stream);                 \
  }
#define CUWHEEL_BITS int begin_bit = 0, int end_bit = 8 * sizeof(Key)
#define CUWHEEL_SEGMENTS int64_t, int64_t segments, Begins begins, Ends ends

struct DeviceRadixSort {
#define CUWHEEL_SORT(Way, descending)                                                         \
  CUWHEEL_SORTS(SortKeys##Way, SortPairs##Way, (, class Count), (Count count, CUWHEEL_BITS),  \
                (1, ConstantInputIterator<int64_t>(0), ConstantInputIterator<int64_t>(count), \
                 {descending, begin_bit, end_bit}))
  CUWHEEL_SORT(, false)
  CUWHEEL_SORT(Descending, true)
#undef CUWHEEL_SORT
};

struct DeviceSegmentedRadixSort {
#define CUWHEEL_SORT(Way, descending)                                        \
  CUWHEEL_SORTS(SortKeys##Way, SortPairs##Way, (, class Begins, class Ends), \
                (CUWHEEL_SEGMENTS, CUWHEEL_BITS),                            \
                (segments, begins, ends, {descending, begin_bit, end_bit}))
  CUWHEEL_SORT(, false)
  CUWHEEL_SORT(Descending, true)
#undef CUWHEEL_SORT
};

struct DeviceSegmentedSort {
#define CUWHEEL_SORT(Sort, Way, descending)                                      \
  CUWHEEL_SORTS(Sort##Keys##Way, Sort##Pairs##Way, (, class Begins, class Ends), \
                (CUWHEEL_SEGMENTS), (segments, begins, ends, {descending, 0, 64}))
  CUWHEEL_SORT(Sort, , false)
  CUWHEEL_SORT(Sort, Descending, true)
  CUWHEEL_SORT(StableSort, , false)
  CUWHEEL_SORT(StableSort, Descending, true)
#undef CUWHEEL_SORT
};

#undef CUWHEEL_SEGMENTS
#undef CUWHEEL_BITS
#undef CUWHEEL_SORTS
#undef CUWHEEL_LIST

struct DeviceMergeSort {
  template <class Keys, class In, class KeysOut, class Out, class Less>
  static cudaError_t SortPairsCopy(CUWHEEL_STORAGE, Keys keys, In in, KeysOut keys_out, Out out,
                                   int64_t count, Less less, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      detail::Order order(count > 0 ? count : 0);
      for (int64_t i = 0; i < count; ++i) order[i].index = i;
      detail::merge_sort(order, [&](detail::Ranked a, detail::Ranked b) {
        auto first = detail::read(keys, a.index), second = detail::read(keys, b.index);
        return less(first, second);
      });
      detail::gather(order, keys, keys_out, 0);
      detail::gather(order, in, out, 0);
    });
  }

#define CUWHEEL_SORT(Sort)                                                                       \
  template <class Keys, class Values, class Less>                                                \
  static cudaError_t Sort##Pairs(CUWHEEL_STORAGE, Keys keys, Values values, int64_t count,       \
                                 Less less, CUWHEEL_STREAM) {                                    \
    return SortPairsCopy(storage, bytes, keys, values, keys, values, count, less, stream);       \
  }                                                                                              \
  template <class Keys, class KeysOut, class Less>                                               \
  static cudaError_t Sort##KeysCopy(CUWHEEL_STORAGE, Keys keys, KeysOut keys_out, int64_t count, \
                                    Less less, CUWHEEL_STREAM) {                                 \
    return SortPairsCopy(storage, bytes, keys, detail::kNoValues, keys_out, detail::kNoValues,   \
                         count, less, stream);                                                   \
  }                                                                                              \
  template <class Keys, class Less>                                                              \
  static cudaError_t Sort##Keys(CUWHEEL_STORAGE, Keys keys, int64_t count, Less less,            \
                                CUWHEEL_STREAM) {                                                \
    return SortKeysCopy(storage, bytes, keys, keys, count, less, stream);                        \
  }
  CUWHEEL_SORT(Sort)
  CUWHEEL_SORT(StableSort)
#undef CUWHEEL_SORT
};

struct DeviceMerge {
  template <class KeysA, class A, class KeysB, class B, class KeysOut, class Out,
            class Less = detail::Less>
  static cudaError_t MergePairs(CUWHEEL_STORAGE, KeysA keys_a, A a, int64_t count_a, KeysB keys_b,
                                B b, int64_t count_b, KeysOut keys_out, Out out, Less less = {},
                                CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      using detail::read;
      for (int64_t i = 0, j = 0, to = 0; to < count_a + count_b; ++to) {
        if (i == count_a || (j < count_b && less(read(keys_b, j), read(keys_a, i)))) {
          keys_out[to] = read(keys_b, j);
          out[to] = read(b, j++);
        } else {
          keys_out[to] = read(keys_a, i);
          out[to] = read(a, i++);
        }
      }
    });
  }

  template <class A, class B, class Out, class Less = detail::Less>
  static cudaError_t MergeKeys(CUWHEEL_STORAGE, A a, int64_t count_a, B b, int64_t count_b, Out out,
                               Less less = {}, CUWHEEL_STREAM) {
    return MergePairs(storage, bytes, a, a, count_a, b, b, count_b, out, DiscardOutputIterator<>(),
                      less, stream);
  }
};

}  // namespace cub
