// Cooperative groups, on top of the emulation's barriers and warp operations.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"
#include "cuwheel/groups/tiles.h"

namespace cooperative_groups {

template <class Group>
CUWHEEL_INLINE void sync(const Group& group, CUWHEEL_SITE) {
  if constexpr (std::is_base_of_v<thread_group, Group>) {
    group.sync(site);
  } else {
    group.sync();
  }
}

template <class Group>
auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class Group>
auto group_size(const Group& group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
