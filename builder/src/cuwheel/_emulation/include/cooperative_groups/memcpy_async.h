// Copies by a whole group. Each thread copies its share at once, so waiting is only a barrier.
#pragma once
#pragma GCC system_header

#include "../cooperative_groups.h"
#include "../cuwheel/groups/copy.h"

namespace cooperative_groups {

template <class Group, class T, class Size>
void memcpy_async(const Group& group, T* target, const T* source, const Size& bytes) {
  cuwheel::copy_share(group, target, source, size_t(bytes));
}

template <class Group, class T, class TargetSize, class SourceSize>
void memcpy_async(const Group& group, T* target, const TargetSize& room, const T* source,
                  const SourceSize& count) {
  const size_t elements = size_t(room) < size_t(count) ? size_t(room) : size_t(count);
  memcpy_async(group, target, source, elements * sizeof(T));
}

template <class Group>
void wait(const Group& group, CUWHEEL_SITE) {
  cooperative_groups::sync(group, site);
}

template <unsigned Stage, class Group>
void wait_prior(const Group& group, CUWHEEL_SITE) {
  cooperative_groups::sync(group, site);
}

}  // namespace cooperative_groups
