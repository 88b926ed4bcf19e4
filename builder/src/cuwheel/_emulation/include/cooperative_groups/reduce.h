// Reductions over a tile or a coalesced group, in the GPU's order.
#pragma once
#pragma GCC system_header

#include "../cuwheel/groups/operators.h"

namespace cooperative_groups {

template <unsigned Size, class Parent, class T, class Operator>
T reduce(const thread_block_tile<Size, Parent>& tile, T value, Operator&& op, CUWHEEL_SITE) {
  if constexpr (Size <= 32) {
    for (unsigned step = Size / 2; step; step /= 2) {
      value = op(value, tile.shfl_xor(value, step, site));
    }
    return value;
  } else {
    const auto warps = cuwheel::own_tile<Size / 32>();
    value = reduce(cuwheel::own_tile<32>(), value, op, site);
    return reduce(warps, cuwheel::from_warp<Size>(value, 0, warps.thread_rank(), site), op, site);
  }
}

template <class T, class Operator>
T reduce(const coalesced_group& group, T value, Operator&& op, CUWHEEL_SITE) {
  if (group.size() == 32) return reduce(cuwheel::own_tile<32>(), value, op, site);
  return group.shfl(cuwheel::scan_lanes(group, value, op, site), group.size() - 1, site);
}

template <class Group, class Atomic, class T, class Operator>
void reduce_update_async(const Group& group, Atomic&& target, T value, Operator&& op,
                         CUWHEEL_SITE) {
  value = reduce(group, value, op, site);
  if (group.thread_rank() == 0) cuwheel::combine_into(target, value, op);
}

template <class Group, class Target, class T, class Operator>
void reduce_store_async(const Group& group, Target&& target, T value, Operator&& op, CUWHEEL_SITE) {
  value = reduce(group, value, op, site);
  if (group.thread_rank() != 0) return;
  if constexpr (std::is_pointer_v<std::decay_t<Target>>) {
    *target = value;
  } else {
    target.store(value);
  }
}

}  // namespace cooperative_groups
