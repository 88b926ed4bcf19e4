// What the reductions and scans of cooperative groups share.
#pragma once

#include "../../cooperative_groups.h"

namespace cooperative_groups {

#define CUWHEEL_OPERATOR(name, expression)              \
  template <class T>                                    \
  struct name {                                         \
    T operator()(T a, T b) const { return expression; } \
  };
CUWHEEL_OPERATOR(plus, a + b)
CUWHEEL_OPERATOR(less, b < a ? b : a)
CUWHEEL_OPERATOR(greater, a < b ? b : a)
CUWHEEL_OPERATOR(bit_and, (a & b))
CUWHEEL_OPERATOR(bit_or, a | b)
CUWHEEL_OPERATOR(bit_xor, a ^ b)
#undef CUWHEEL_OPERATOR

}  // namespace cooperative_groups

namespace cuwheel CUWHEEL_PRIVATE {

template <unsigned Size>
cooperative_groups::thread_block_tile<Size> own_tile() {
  return Groups::make<cooperative_groups::thread_block_tile<Size>>();
}

// The order of the steps and of the operands is the GPU's, so that sums round alike.
template <class Group, class T, class Operator>
T scan_lanes(const Group& group, T value, Operator& op, Site site) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    const T earlier = group.shfl_up(value, step, site);
    if (step <= group.thread_rank()) value = op(value, earlier);
  }
  return value;
}

// For cuda::atomic and cuda::atomic_ref. Gives the earlier value.
template <class Atomic, class T, class Operator>
T combine_into(Atomic& atomic, T value, Operator& op) {
  T seen = atomic.load();
  while (!atomic.compare_exchange_weak(seen, op(seen, value))) continue;
  return seen;
}

}  // namespace cuwheel CUWHEEL_PRIVATE
