// A copy by a whole group, of which each thread does its share.
#pragma once

#include <string.h>

#include "../qualifiers.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class Group>
void copy_share(const Group& group, void* to, const void* from, size_t bytes) {
  const size_t share = ((bytes + group.size() - 1) / group.size() + 3) & -4;
  const size_t start = share * group.thread_rank();
  if (start >= bytes) return;
  memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from) + start,
         bytes - start < share ? bytes - start : share);
}

}  // namespace cuwheel CUWHEEL_PRIVATE
