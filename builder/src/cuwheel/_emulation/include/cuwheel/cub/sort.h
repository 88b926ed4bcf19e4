// The sorts of a warp or a block, which are all stable.
#pragma once

#include "teams.h"

namespace cub {
namespace detail {

template <class Key, class Value, int Count>
union SortStorage {
  Key keys[Count];
  Value values[Count];
};

template <class Team, class Key, class Value, int Items>
class Sorter : public Collective<Team, SortStorage<Key, Value, Team::kSize * Items>> {
 public:
  using Sorter::Collective::Collective;

 protected:
  static constexpr int kCount = Team::kSize * Items;

  // Items from `valid` on stay where they are. `values` is one array, or none.
  template <class Less, class From, class... Values>
  void sort(Less less, int valid, From from, Key (&keys)[Items], Values&... values) {
    int places[Items];
    find_places(keys, less, min(valid, kCount), places);
    const auto move = [&](auto* tile, auto& items) {
      this->team_.sync();
      detail::exchange(this->team_, tile, items, items, [&](int i) { return places[i]; }, from);
    };
    move(this->storage_.keys, keys);
    (move(this->storage_.values, values), ...);
  }

 private:
  // A merge sort in which each thread keeps its keys, and only their places change.
  template <class Less>
  void find_places(Key (&keys)[Items], Less& less, int count, int (&places)[Items]) {
    Key* tile = this->storage_.keys;
    for (int i = 0; i < Items; ++i) places[i] = this->team_.rank * Items + i;
    for (int run = 1; run < kCount; run *= 2) {
      this->team_.sync();
      for (int i = 0; i < Items; ++i) tile[places[i]] = keys[i];
      this->team_.sync();
      for (int i = 0; i < Items; ++i) {
        if (places[i] >= count) continue;
        const bool is_second = places[i] & run;
        const int other = min((places[i] ^ run) & -run, count);
        int low = other, high = min(other + run, count);
        while (low < high) {
          const int middle = (low + high) / 2;
          if (is_second ? !less(keys[i], tile[middle]) : bool(less(tile[middle], keys[i]))) {
            low = middle + 1;
          } else {
            high = middle;
          }
        }
        places[i] = (places[i] & ~run) + low - other;
      }
    }
  }
};

template <class Team, class Key, class Value, int Items>
class MergeSorter : public Sorter<Team, Key, Value, Items> {
 public:
  using MergeSorter::Sorter::Sorter;

  template <class Less>
  void Sort(Key (&keys)[Items], Less less) {
    this->sort(less, INT_MAX, own(), keys);
  }
  template <class Less>
  void Sort(Key (&keys)[Items], Value (&values)[Items], Less less) {
    this->sort(less, INT_MAX, own(), keys, values);
  }
  template <class Less>
  void Sort(Key (&keys)[Items], Less less, int valid, Key padding) {
    pad(keys, valid, padding);
    this->sort(less, valid, own(), keys);
  }
  template <class Less>
  void Sort(Key (&keys)[Items], Value (&values)[Items], Less less, int valid, Key padding) {
    pad(keys, valid, padding);
    this->sort(less, valid, own(), keys, values);
  }
  template <class... Arguments>
  void StableSort(Arguments&&... arguments) {
    Sort(arguments...);
  }

 private:
  auto own() const { return blocked<Items>(this->team_.rank); }
  void pad(Key (&keys)[Items], int valid, const Key& padding) const {
    for (int i = 0; i < Items; ++i) {
      if (own()(i) >= valid) keys[i] = padding;
    }
  }
};

}  // namespace detail

template <class Key, int Items, int Threads = 32, class Value = NullType, int LegacyArch = 0>
struct WarpMergeSort : detail::MergeSorter<detail::Warp<Threads>, Key, Value, Items> {
  using WarpMergeSort::MergeSorter::MergeSorter;
};

template <class Key, int X, int Items, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : detail::MergeSorter<detail::Block<X, Y, Z>, Key, Value, Items> {
  using BlockMergeSort::MergeSorter::MergeSorter;
};

template <class Key, int X, int Items, class Value = NullType, int RadixBits = 4,
          bool Memoize = true, int ScanAlgorithm = 0, int BankSize = 0, int Y = 1, int Z = 1,
          int LegacyArch = 0>
class BlockRadixSort : public detail::Sorter<detail::Block<X, Y, Z>, Key, Value, Items> {
 public:
  using BlockRadixSort::Sorter::Sorter;

#define CUWHEEL_SORT(name, descending, arrangement)                                            \
  void name(Key(&keys)[Items], int begin_bit = 0, int end_bit = 8 * sizeof(Key)) {             \
    by({descending, begin_bit, end_bit}, detail::arrangement(this->team_.rank), keys);         \
  }                                                                                            \
  void name(Key(&keys)[Items], Value(&values)[Items], int begin_bit = 0,                       \
            int end_bit = 8 * sizeof(Key)) {                                                   \
    by({descending, begin_bit, end_bit}, detail::arrangement(this->team_.rank), keys, values); \
  }
  CUWHEEL_SORT(Sort, false, blocked<Items>)
  CUWHEEL_SORT(SortDescending, true, blocked<Items>)
  CUWHEEL_SORT(SortBlockedToStriped, false, striped<X * Y * Z>)
  CUWHEEL_SORT(SortDescendingBlockedToStriped, true, striped<X * Y * Z>)
#undef CUWHEEL_SORT

 private:
  template <class From, class... Arrays>
  void by(detail::Digits digits, From from, Arrays&... arrays) {
    const auto less = [=](const Key& a, const Key& b) { return digits(a) < digits(b); };
    this->sort(less, INT_MAX, from, arrays...);
  }
};

}  // namespace cub
