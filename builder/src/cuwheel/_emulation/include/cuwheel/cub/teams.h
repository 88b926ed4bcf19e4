// The threads that share in a primitive: a block, or a logical warp.
//
// Each primitive has the barriers of NVIDIA's, or more, and requires no other around it.
#pragma once

#include "../words.h"
#include "operators.h"

namespace cub {

inline unsigned LaneId() { return cuwheel::rank_in_block() % 32; }
inline unsigned WarpId() { return cuwheel::rank_in_block() / 32; }
inline unsigned LaneMaskLt() { return cuwheel::lowest_lanes(LaneId()); }
inline unsigned LaneMaskLe() { return cuwheel::lowest_lanes(LaneId() + 1); }
inline unsigned LaneMaskGt() { return ~LaneMaskLe(); }
inline unsigned LaneMaskGe() { return ~LaneMaskLt(); }
inline void CTA_SYNC(CUWHEEL_SITE) { __syncthreads(site); }
inline void WARP_SYNC(unsigned mask, CUWHEEL_SITE) { __syncwarp(mask, site); }

inline int RowMajorTid(int x, int y, int z) {
  return int(threadIdx.x + (y > 1 ? threadIdx.y * x : 0) + (z > 1 ? threadIdx.z * x * y : 0));
}

template <int Threads, class T>
T ShuffleIndex(T value, int source, unsigned mask, CUWHEEL_SITE) {
  return cuwheel::from_lane(mask, value, (LaneId() & -Threads) + (source & (Threads - 1)), site);
}

template <int Threads, class T>
T ShuffleUp(T value, int distance, int first, unsigned mask, CUWHEEL_SITE) {
  const int own = LaneId() % Threads, source = own - distance;
  return ShuffleIndex<Threads>(value, source < first ? own : source, mask, site);
}

template <int Threads, class T>
T ShuffleDown(T value, int distance, int last, unsigned mask, CUWHEEL_SITE) {
  const int own = LaneId() % Threads, source = own + distance;
  return ShuffleIndex<Threads>(value, source > last ? own : source, mask, site);
}

namespace detail {

template <int X, int Y, int Z>
struct Block {
  static constexpr int kSize = X * Y * Z;
  cuwheel::Site site;
  int rank = RowMajorTid(X, Y, Z);

  void sync() const { __syncthreads(site); }
};

// If the size is not a power of two, a warp has only one.
template <int Size>
struct Warp {
  static_assert(Size >= 1 && Size <= 32, "a logical warp has from 1 to 32 threads");
  static constexpr int kSize = Size;
  cuwheel::Site site;
  int first = PowerOfTwo<Size>::VALUE ? int(LaneId()) & -Size : 0;
  int rank = int(LaneId()) - first;

  unsigned mask() const { return cuwheel::lowest_lanes(Size) << first; }
  void sync() const { __syncwarp(mask(), site); }
  template <class T>
  T from(int source, const T& value) const {
    return cuwheel::from_lane(mask(), value, first + source, site);
  }
};

struct Nothing {};

// Faults name the line at which the primitive was constructed.
template <class Team, class Storage = Nothing>
class Collective {
 public:
  struct TempStorage : Uninitialized<Storage> {};

  Collective(TempStorage& storage, CUWHEEL_SITE) : team_{site}, storage_(storage.Alias()) {}
  Collective() : Collective(own_storage()) {}

 protected:
  Team team_;
  Storage& storage_;

 private:
  static TempStorage& own_storage() {
    static thread_local TempStorage storage;
    return storage;
  }
};

// Where a thread's item is in the tile, in each arrangement.
template <int Items>
auto blocked(int rank) {
  return [=](int item) { return rank * Items + item; };
}

template <int Threads>
auto striped(int rank) {
  return [=](int item) { return item * Threads + rank; };
}

template <int Items, int Lanes = 32>
auto warp_striped(int rank) {
  return [=](int item) { return (rank / Lanes * Items + item) * Lanes + rank % Lanes; };
}

// An item whose place is negative is left out.
template <class Team, class T, class In, class Out, int Items, class To, class From>
void exchange(const Team& team, T* tile, const In (&in)[Items], Out (&out)[Items], To to,
              From from) {
  for (int i = 0; i < Items; ++i) {
    if (const int place = to(i); place >= 0) tile[place] = in[i];
  }
  team.sync();
  for (int i = 0; i < Items; ++i) out[i] = tile[from(i)];
}

template <class T, int Items, class Operator>
T fold_items(const T (&items)[Items], Operator& op) {
  T total = items[0];
  for (int i = 1; i < Items; ++i) total = op(total, items[i]);
  return total;
}

}  // namespace detail
}  // namespace cub
