// Tiles whose size is known at compile time.
#pragma once

#include "lanes.h"

namespace cuwheel CUWHEEL_PRIVATE {

// How many barriers of its tile of `Size` threads each warp has reached.
template <unsigned Size>
CUWHEEL_PRIVATE inline thread_local unsigned tile_arrivals[kMaxThreads / 32];

inline thread_local uint64_t tile_values[kMaxThreads / 32];

// One lane of each warp waits for the other warps, and the rest wait for that lane.
template <unsigned Size>
void sync_warps(Site site) {
  __syncwarp(~0u, site);
  if (const unsigned rank = rank_in_block(); rank % 32 == 0) {
    unsigned* arrivals = tile_arrivals<Size>;
    const unsigned own = __atomic_add_fetch(&arrivals[rank / 32], 1, __ATOMIC_ACQ_REL);
    for (unsigned first = (rank & -Size) / 32, warp = first; warp < first + Size / 32; ++warp) {
      while (int(__atomic_load_n(&arrivals[warp], __ATOMIC_ACQUIRE) - own) < 0) {
        running->poll(uintptr_t(own) << 10 | Size, site);
      }
    }
  }
  __syncwarp(~0u, site);
}

// Each warp of the tile offers the value of its lane `lane`. Gives that of its warp `warp`.
template <unsigned Size, class T>
T from_warp(T value, unsigned lane, unsigned warp, Site site) {
  static_assert(sizeof value <= 8, "a tile of several warps exchanges at most 8 bytes");
  const unsigned rank = rank_in_block();
  if (rank % 32 == lane)
    __atomic_store_n(&tile_values[rank / 32], bits_of(value), __ATOMIC_RELAXED);
  sync_warps<Size>(site);
  const uint64_t bits = __atomic_load_n(&tile_values[(rank & -Size) / 32 + warp], __ATOMIC_RELAXED);
  sync_warps<Size>(site);
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

namespace cooperative_groups {
namespace details {

template <unsigned Size>
class warp_tile : public lane_group {
 public:
  static void sync(CUWHEEL_SITE) { __syncwarp(mask(), site); }

#define CUWHEEL_SHUFFLE(name, Operand)                                                        \
  template <class T>                                                                          \
  CUWHEEL_INLINE T name(T value, Operand operand, CUWHEEL_SITE) const {                       \
    return cuwheel::by_words(                                                                 \
        value, [&](auto word) { return __##name##_sync(mask_, word, operand, Size, site); }); \
  }
  CUWHEEL_SHUFFLE(shfl, int)
  CUWHEEL_SHUFFLE(shfl_up, unsigned)
  CUWHEEL_SHUFFLE(shfl_down, unsigned)
  CUWHEEL_SHUFFLE(shfl_xor, unsigned)
#undef CUWHEEL_SHUFFLE

 protected:
  warp_tile(unsigned meta_rank, unsigned meta_size) : lane_group(mask(), meta_rank, meta_size) {}

 private:
  static unsigned mask() {
    return cuwheel::lowest_lanes(Size) << (cuwheel::rank_in_block() % 32 & -Size);
  }
};

// The base is not public because a thread_group cannot stand for such a tile.
template <unsigned Size>
class multi_warp_tile : protected thread_group {
 public:
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

  static void sync(CUWHEEL_SITE) { cuwheel::sync_warps<Size>(site); }
  template <class T>
  T shfl(T value, unsigned rank, CUWHEEL_SITE) const {
    return cuwheel::from_warp<Size>(value, rank % 32, rank % Size / 32, site);
  }
  int any(int vote, CUWHEEL_SITE) const {
    const int in_warp = __any_sync(~0u, vote, site);
    const unsigned warp = cuwheel::rank_in_block() % (Size / 32);
    return __any_sync(~0u, cuwheel::from_warp<Size>(in_warp, 0, warp, site), site);
  }
  int all(int vote, CUWHEEL_SITE) const { return !any(!vote, site); }

 protected:
  multi_warp_tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(kBlock, 0, meta_rank, meta_size) {}
};

template <unsigned Size>
using tile_base = std::conditional_t<(Size <= 32), warp_tile<Size>, multi_warp_tile<Size>>;

}  // namespace details

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public details::tile_base<Size> {
  static_assert(Size && Size <= 512 && !(Size & (Size - 1)),
                "a tile's size is a power of two up to 512");

 public:
  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
  static unsigned thread_rank() { return cuwheel::rank_in_block() % Size; }

 protected:
  friend cuwheel::Groups;
  thread_block_tile(unsigned meta_rank = 0, unsigned meta_size = 1)
      : details::tile_base<Size>(meta_rank, meta_size) {}
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
 public:
  static unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  static unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }

 private:
  friend cuwheel::Groups;
  thread_block_tile() : thread_block_tile<Size>(meta_group_rank(), meta_group_size()) {}
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent, CUWHEEL_SITE) {
  if constexpr (!std::is_same_v<Parent, thread_block>) {
    static_assert(Size < Parent::size(), "a tile is part of a block, or of a larger tile");
  }
  if constexpr (Size > 32) {
    // An earlier block may have left the counts unequal.
    parent.sync(site);
    if (const unsigned rank = cuwheel::rank_in_block(); rank % 32 == 0) {
      __atomic_store_n(&cuwheel::tile_arrivals<Size>[rank / 32], 0, __ATOMIC_RELAXED);
    }
    parent.sync(site);
  }
  return cuwheel::Groups::make<thread_block_tile<Size, Parent>>();
}

inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

}  // namespace cooperative_groups
