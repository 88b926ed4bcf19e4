// WarpScan and BlockScan. They combine in the order of NVIDIA's.
#pragma once

#include "teams.h"

namespace cub {
namespace detail {

// A seed gives, from the total, what comes before the first thread. Without one, that thread's
// `exclusive` means nothing.
template <class Seed>
constexpr bool is_seeded = !std::is_same_v<std::decay_t<Seed>, Nothing>;

template <class T>
struct Scanned {
  T inclusive, exclusive, total;

  template <class Operator>
  void put_after(T before, bool is_first, Operator& op) {
    inclusive = op(before, inclusive);
    exclusive = is_first ? before : T(op(before, exclusive));
  }
};

template <int Size, class T, class Operator, class Seed>
Scanned<T> scan_lanes(const Warp<Size>& warp, T value, Operator& op, Seed&& seed) {
  for (int step = 1; step < Size; step *= 2) {
    T earlier = warp.from(max(warp.rank - step, 0), value);
    if (step <= warp.rank) value = op(earlier, value);
  }
  Scanned<T> own{value, warp.from(max(warp.rank - 1, 0), value), warp.from(Size - 1, value)};
  if constexpr (is_seeded<Seed>) own.put_after(warp.from(0, T(seed(own.total))), !warp.rank, op);
  return own;
}

// `in` may be `out`.
template <bool Inclusive, class T, class Operator>
void scan_items(const T* in, T* out, int count, Operator& op, T before, bool has_before) {
  for (int i = 0; i < count; ++i) {
    T item = in[i];
    if (i || has_before) item = op(before, item);
    out[i] = Inclusive ? item : before;
    before = item;
  }
}

// The overloads that both have, for a value or an array. `Self::scan` does the work.
template <class Self, class T>
class Scans {
 public:
  template <class In, class Out, class... Last>
  void InclusiveSum(const In& in, Out& out, Last&... total_or_seed) {
    with<true>(in, out, Sum(), total_or_seed...);
  }
  template <class In, class Out, class... Last>
  void ExclusiveSum(const In& in, Out& out, Last&... total_or_seed) {
    if constexpr ((std::is_same_v<Last, T> && ...)) {
      with<false>(in, out, T{}, Sum(), total_or_seed...);
    } else {
      with<false>(in, out, Sum(), total_or_seed...);
    }
  }
  template <class In, class Out, class... Rest>
  void InclusiveScan(const In& in, Out& out, Rest&&... rest) {
    with<true>(in, out, rest...);
  }
  template <class In, class Out, class... Rest>
  void ExclusiveScan(const In& in, Out& out, Rest&&... rest) {
    with<false>(in, out, rest...);
  }

 private:
  // The arguments are an operator, or an initial value and one. Then may come a total or a seed.
  template <bool Inclusive, class In, class Out, class First, class... Rest>
  void with(const In& in, Out& out, First first, Rest&&... rest) {
    if constexpr (!std::is_invocable_v<First&, T&, T&>) {
      const T initial = first;
      run<Inclusive>(in, out, [&](const T&) { return initial; }, rest...);
    } else if constexpr ((std::is_same_v<Rest, T&> && ...)) {
      run<Inclusive>(in, out, Nothing(), first, rest...);
    } else {
      run<Inclusive>(in, out, rest..., first);
    }
  }

  template <bool Inclusive, class In, class Out, class Seed, class Operator, class... Total>
  void run(const In& in, Out& out, Seed&& seed, Operator op, Total&... total) {
    Self& self = static_cast<Self&>(*this);
    if constexpr (std::extent_v<Out> > 1) {
      const Scanned<T> own = self.template scan<false>(detail::fold_items(in, op), op, seed);
      detail::scan_items<Inclusive>(in, out, std::extent_v<Out>, op, own.exclusive,
                                    is_seeded<Seed> || self.team_.rank);
      ((total = own.total), ...);
    } else if constexpr (std::is_array_v<Out>) {
      run<Inclusive>(in[0], out[0], seed, op, total...);
    } else {
      const T value = in;
      const Scanned<T> own = self.template scan<Inclusive>(value, op, seed);
      out = Inclusive ? own.inclusive : own.exclusive;
      ((total = own.total), ...);
    }
  }
};

template <class T, int Count>
struct ScanStorage {
  T values[Count], shared;
};

}  // namespace detail

template <class T, int Threads = 32, int LegacyArch = 0>
class WarpScan : public detail::Collective<detail::Warp<Threads>>,
                 public detail::Scans<WarpScan<T, Threads, LegacyArch>, T> {
 public:
  using WarpScan::Collective::Collective;

  template <class Operator>
  void Scan(T value, T& inclusive, T& exclusive, Operator op) {
    const auto own = scan<true>(value, op, detail::Nothing());
    inclusive = own.inclusive, exclusive = own.exclusive;
  }
  template <class Operator>
  void Scan(T value, T& inclusive, T& exclusive, T initial, Operator op) {
    const auto own = scan<true>(value, op, [&](const T&) { return initial; });
    inclusive = own.inclusive, exclusive = own.exclusive;
  }
  T Broadcast(T value, unsigned source) { return this->team_.from(source % Threads, value); }

 private:
  friend detail::Scans<WarpScan, T>;

  template <bool, class Operator, class Seed>
  detail::Scanned<T> scan(T value, Operator& op, Seed&& seed) {
    return detail::scan_lanes(this->team_, value, op, seed);
  }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

namespace detail {

template <int Threads, BlockScanAlgorithm Algorithm>
constexpr bool scans_by_warps = Algorithm == BLOCK_SCAN_WARP_SCANS && Threads % 32 == 0;

}  // namespace detail

template <class T, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1,
          int LegacyArch = 0>
class BlockScan
    : public detail::Collective<
          detail::Block<X, Y, Z>,
          detail::ScanStorage<T,
                              X * Y * Z / (detail::scans_by_warps<X * Y * Z, Algorithm> ? 32 : 1)>>,
      public detail::Scans<BlockScan<T, X, Algorithm, Y, Z, LegacyArch>, T> {
 public:
  using BlockScan::Collective::Collective;

 private:
  friend detail::Scans<BlockScan, T>;
  static constexpr int kThreads = X * Y * Z;

  // Only the result that `Inclusive` names is required.
  template <bool Inclusive, class Operator, class Seed>
  detail::Scanned<T> scan(T value, Operator& op, Seed& seed) {
    if constexpr (detail::scans_by_warps<kThreads, Algorithm>) {
      return by_warps(value, op, seed);
    } else if constexpr (kThreads <= 32) {
      return detail::scan_lanes(detail::Warp<kThreads>{this->team_.site}, value, op, seed);
    } else {
      return by_raking<Inclusive>(value, op, seed);
    }
  }

  template <class Operator, class Seed>
  detail::Scanned<T> by_warps(T value, Operator& op, Seed& seed) {
    auto& [totals, prefix] = this->storage_;
    const int rank = this->team_.rank;
    auto own = detail::scan_lanes(detail::Warp<32>{this->team_.site}, value, op, detail::Nothing());
    if (rank % 32 == 0) totals[rank / 32] = own.total;
    this->team_.sync();
    own.total = totals[0];
    for (int warp = 1; warp < kThreads / 32; ++warp) {
      if (warp == rank / 32) own.put_after(own.total, rank % 32 == 0, op);
      own.total = op(own.total, totals[warp]);
    }
    if constexpr (detail::is_seeded<Seed>) {
      if (rank < 32) {
        const T before = seed(own.total);
        if (rank == 0) prefix = before;
      }
      this->team_.sync();
      own.put_after(prefix, rank == 0, op);
    }
    return own;
  }

  // Each lane of the first warp scans a run of the threads' values.
  template <bool Inclusive, class Operator, class Seed>
  detail::Scanned<T> by_raking(T value, Operator& op, Seed& seed) {
    constexpr int kRun = (kThreads + 31) / 32, kLanes = (kThreads + kRun - 1) / kRun;
    auto& [values, total] = this->storage_;
    const int rank = this->team_.rank;
    values[rank] = value;
    this->team_.sync();
    if (rank < kLanes) {
      T* run = values + rank * kRun;
      const int count = min(kRun, kThreads - rank * kRun);
      T sum = run[0];
      for (int i = 1; i < count; ++i) sum = op(sum, run[i]);
      const auto runs = detail::scan_lanes(detail::Warp<kLanes>{this->team_.site}, sum, op, seed);
      detail::scan_items<Inclusive>(run, run, count, op, runs.exclusive,
                                    detail::is_seeded<Seed> || rank);
      if (rank == 0) total = runs.total;
    }
    this->team_.sync();
    return {values[rank], values[rank], total};
  }
};

}  // namespace cub
