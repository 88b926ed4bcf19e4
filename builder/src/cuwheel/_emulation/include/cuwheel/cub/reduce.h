// WarpReduce and BlockReduce. They combine in the order of NVIDIA's default algorithm.
#pragma once

#include "teams.h"

namespace cub {
namespace detail {

// Each lane gets the total from itself up to `end`.
template <int Size, class T, class Operator>
T reduce_lanes(const Warp<Size>& warp, T value, Operator& op, int end) {
  for (int step = 1; step < Size; step *= 2) {
    const bool has_partner = warp.rank + step < min(end, Size);
    T later = warp.from(warp.rank + (has_partner ? step : 0), value);
    if (has_partner) value = op(value, later);
  }
  return value;
}

}  // namespace detail

template <class T, int Threads = 32, int LegacyArch = 0>
class WarpReduce : public detail::Collective<detail::Warp<Threads>> {
 public:
  using WarpReduce::Collective::Collective;

  template <class Operator>
  T Reduce(T value, Operator op, int valid = Threads) {
    return detail::reduce_lanes(this->team_, value, op, valid);
  }
  template <class Flag, class Operator>
  T HeadSegmentedReduce(T value, Flag is_head, Operator op) {
    return Reduce(value, op, segment_end(flags(bool(is_head)) >> 1));
  }
  template <class Flag, class Operator>
  T TailSegmentedReduce(T value, Flag is_tail, Operator op) {
    return Reduce(value, op, segment_end(flags(bool(is_tail))));
  }

  T Sum(T value, int valid = Threads) { return Reduce(value, cub::Sum(), valid); }
  template <class Flag>
  T HeadSegmentedSum(T value, Flag is_head) {
    return HeadSegmentedReduce(value, is_head, cub::Sum());
  }
  template <class Flag>
  T TailSegmentedSum(T value, Flag is_tail) {
    return TailSegmentedReduce(value, is_tail, cub::Sum());
  }

 private:
  unsigned flags(bool own) const {
    return __ballot_sync(this->team_.mask(), own, this->team_.site) >> this->team_.first;
  }
  int segment_end(unsigned tails) const {
    const int rank = this->team_.rank;
    return rank + __builtin_ffs(int((tails | 1u << (Threads - 1)) >> rank));
  }
};

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1,
          int LegacyArch = 0>
class BlockReduce : public detail::Collective<detail::Block<X, Y, Z>, T[(X * Y * Z + 31) / 32]> {
  static constexpr int kThreads = X * Y * Z;

 public:
  using BlockReduce::Collective::Collective;

  template <class Operator>
  T Reduce(T value, Operator op, int valid = kThreads) {
    const int rank = this->team_.rank;
    valid = min(valid, kThreads);
    const detail::Warp<(kThreads < 32 ? kThreads : 32)> warp{this->team_.site};
    value = detail::reduce_lanes(warp, value, op, valid - (rank & -32));
    if (rank && rank % 32 == 0) this->storage_[rank / 32] = value;
    this->team_.sync();
    for (int i = 1; rank == 0 && 32 * i < valid; ++i) value = op(value, this->storage_[i]);
    return value;
  }
  template <int Items, class Operator>
  T Reduce(T (&items)[Items], Operator op) {
    return Reduce(detail::fold_items(items, op), op);
  }

  T Sum(T value, int valid = kThreads) { return Reduce(value, cub::Sum(), valid); }
  template <int Items>
  T Sum(T (&items)[Items]) {
    return Reduce(items, cub::Sum());
  }
};

}  // namespace cub
