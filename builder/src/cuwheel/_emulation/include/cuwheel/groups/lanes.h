// Groups of any lanes of one warp, and the partitions that make them.
#pragma once

#include "blocks.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Groups {
  using Any = cooperative_groups::thread_group;

  template <class Group, class... Arguments>
  static Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  static bool is_in_warp(const Any& group) { return group.kind_ == Any::kLanes; }
  static unsigned mask(const Any& group) { return group.mask_; }
};

inline unsigned without_lowest(unsigned mask, unsigned count) {
  for (; mask && count; --count) mask &= mask - 1;
  return mask;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

namespace cooperative_groups {
namespace details {

// What coalesced groups and the tiles within a warp have in common.
class lane_group : public thread_group {
 public:
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

  int any(int vote, CUWHEEL_SITE) const { return __ballot_sync(mask_, vote, site) != 0; }
  int all(int vote, CUWHEEL_SITE) const { return __ballot_sync(mask_, vote, site) == mask_; }
  unsigned ballot(int vote, CUWHEEL_SITE) const {
    return by_rank(__ballot_sync(mask_, vote, site));
  }
  template <class T>
  unsigned match_any(T value, CUWHEEL_SITE) const {
    return by_rank(__match_any_sync(mask_, value, site));
  }
  template <class T>
  unsigned match_all(T value, int& all, CUWHEEL_SITE) const {
    return by_rank(__match_all_sync(mask_, value, &all, site));
  }

 protected:
  lane_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
      : thread_group(kLanes, mask, meta_rank, meta_size) {}

 private:
  unsigned by_rank(unsigned lanes) const {
    if (mask_ == ~0u) return lanes;
    unsigned ranks = 0, rank = 0;
    cuwheel::each_lane(mask_, [&](unsigned lane) { ranks |= (lanes >> lane & 1) << rank++; });
    return ranks;
  }
};

}  // namespace details

class coalesced_group : public details::lane_group {
 public:
  unsigned num_threads() const { return __builtin_popcount(mask_); }
  unsigned size() const { return num_threads(); }
  unsigned thread_rank() const { return unsigned(thread_group::thread_rank()); }

  template <class T>
  T shfl(T value, int rank, CUWHEEL_SITE) const {
    const unsigned onwards = cuwheel::without_lowest(mask_, rank & 31);
    return cuwheel::from_lane(mask_, value, onwards ? __builtin_ctz(onwards) : 31, site);
  }
  template <class T>
  T shfl_up(T value, unsigned delta, CUWHEEL_SITE) const {
    const unsigned rank = thread_rank();
    return shfl(value, delta <= rank ? rank - delta : rank, site);
  }
  template <class T>
  T shfl_down(T value, unsigned delta, CUWHEEL_SITE) const {
    const unsigned rank = thread_rank();
    return shfl(value, delta < size() - rank ? rank + delta : rank, site);
  }

 private:
  friend cuwheel::Groups;
  coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
      : lane_group(mask, meta_rank, meta_size) {}
};

inline coalesced_group coalesced_threads(CUWHEEL_SITE) {
  return cuwheel::Groups::make<coalesced_group>(__activemask(site));
}

inline coalesced_group binary_partition(const details::lane_group& parent, bool side,
                                        CUWHEEL_SITE) {
  using cuwheel::Groups;
  const unsigned mask = Groups::mask(parent), chosen = __ballot_sync(mask, side, site);
  if (!chosen || chosen == mask) return Groups::make<coalesced_group>(mask);
  return Groups::make<coalesced_group>(side ? chosen : mask & ~chosen, side, 2);
}

template <class Label>
coalesced_group labeled_partition(const details::lane_group& parent, Label label, CUWHEEL_SITE) {
  static_assert(std::is_integral_v<Label> || std::is_pointer_v<Label>,
                "a label is an integer or a pointer");
  if constexpr (std::is_same_v<Label, bool>) return binary_partition(parent, label, site);
  const unsigned mask = cuwheel::Groups::mask(parent), alike = __match_any_sync(mask, label, site);
  const unsigned leader = __builtin_ctz(alike);
  const unsigned leaders = __ballot_sync(mask, leader == cuwheel::running->lane(), site);
  return cuwheel::Groups::make<coalesced_group>(
      alike, __builtin_popcount(leaders & cuwheel::lowest_lanes(leader)),
      __builtin_popcount(leaders));
}

}  // namespace cooperative_groups

namespace cuwheel CUWHEEL_PRIVATE {

inline cooperative_groups::coalesced_group tile_of(const Groups::Any& parent, unsigned size,
                                                   Site site) {
  if (!size || size > 32 || size & (size - 1)) {
    running->fail(cudaErrorLaunchFailure, site, "the tile size %u is not a power of two up to 32",
                  size);
  }
  const bool in_warp = Groups::is_in_warp(parent);
  const unsigned rank = in_warp ? unsigned(parent.thread_rank()) : rank_in_block();
  const unsigned count = in_warp ? parent.size() : cooperative_groups::thread_block::size();
  const unsigned lanes = in_warp ? Groups::mask(parent) : lowest_lanes(count - (rank & -32));
  const unsigned onwards = without_lowest(lanes, rank % 32 & -size);
  return Groups::make<cooperative_groups::coalesced_group>(onwards ^ without_lowest(onwards, size),
                                                           rank / size, (count + size - 1) / size);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

namespace cooperative_groups {

inline thread_group tiled_partition(const thread_group& parent, unsigned size, CUWHEEL_SITE) {
  return cuwheel::tile_of(parent, size, site);
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size, CUWHEEL_SITE) {
  const coalesced_group tile = cuwheel::tile_of(parent, size, site);
  return parent.size() <= size ? parent : tile;
}

}  // namespace cooperative_groups
