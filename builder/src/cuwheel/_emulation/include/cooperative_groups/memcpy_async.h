// Copies by a whole group. Each thread copies its share at once, so waiting is only a barrier.
#pragma once
#pragma GCC system_header

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class T, class Size>
void memcpy_async(const Group& group, T* target, const T* source, const Size& bytes) {
  const size_t count = size_t(bytes), share = ((count + group.size() - 1) / group.size() + 3) & -4;
  const size_t start = share * group.thread_rank();
  if (start >= count) return;
  memcpy(reinterpret_cast<char*>(target) + start, reinterpret_cast<const char*>(source) + start,
         count - start < share ? count - start : share);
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
