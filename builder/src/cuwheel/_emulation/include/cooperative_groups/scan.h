// Scans over a tile or a coalesced group, in the GPU's order.
#pragma once
#pragma GCC system_header

#include "../cuwheel/groups/operators.h"

namespace cuwheel CUWHEEL_PRIVATE {

// From an inclusive scan to an exclusive one, which starts at T{} whatever the operator.
template <class Group, class T>
T shifted(const Group& group, T scanned, Site site) {
  const T earlier = group.shfl_up(scanned, 1, site);
  return group.thread_rank() ? earlier : T{};
}

// With an `atomic`, the scan starts from its value, and adds the group's total to it.
template <bool Exclusive, class Group, class T, class Operator, class... Atomic>
T scan_group(const Group& group, T value, Operator& op, Site site, Atomic&... atomic) {
  constexpr bool kUpdates = sizeof...(Atomic) > 0;
  if constexpr (std::is_base_of_v<cooperative_groups::details::lane_group, Group>) {
    const T inclusive = scan_lanes(group, value, op, site);
    const T own = Exclusive ? shifted(group, inclusive, site) : inclusive;
    if constexpr (kUpdates) {
      const unsigned last = group.size() - 1;
      const T start = group.thread_rank() == last ? combine_into(atomic..., inclusive, op) : own;
      return op(group.shfl(start, last, site), own);
    }
    return own;
  } else {
    constexpr unsigned kSize = Group::size();
    const auto lanes = own_tile<32>();
    const auto warps = own_tile<kSize / 32>();
    const unsigned warp = group.thread_rank() / 32;
    const T inclusive = scan_lanes(lanes, value, op, site);
    const T own = Exclusive ? shifted(lanes, inclusive, site) : inclusive;
    const T totals =
        scan_lanes(warps, from_warp<kSize>(inclusive, 31, warps.thread_rank(), site), op, site);
    T before = warps.shfl(shifted(warps, totals, site), warp, site);
    if constexpr (kUpdates) {
      const T start = group.thread_rank() == kSize - 1 ? combine_into(atomic..., totals, op) : own;
      const T shared = group.shfl(start, kSize - 1, site);
      before = warp ? op(before, shared) : shared;
    }
    if (Exclusive && lanes.thread_rank() == 0) return before;
    return warp || kUpdates ? op(own, before) : own;
  }
}

}  // namespace cuwheel CUWHEEL_PRIVATE

namespace cooperative_groups {

#define CUWHEEL_SCAN(name, exclusive)                                                            \
  template <class Group, class T, class Operator = plus<T>>                                      \
  T name(const Group& group, T value, Operator op = {}, CUWHEEL_SITE) {                          \
    return cuwheel::scan_group<exclusive>(group, value, op, site);                               \
  }                                                                                              \
  template <class Group, class Atomic, class T, class Operator = plus<T>>                        \
  T name##_update(const Group& group, Atomic&& total, T value, Operator op = {}, CUWHEEL_SITE) { \
    return cuwheel::scan_group<exclusive>(group, value, op, site, total);                        \
  }
CUWHEEL_SCAN(inclusive_scan, false)
CUWHEEL_SCAN(exclusive_scan, true)
#undef CUWHEEL_SCAN

}  // namespace cooperative_groups
