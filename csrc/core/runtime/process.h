// What the operating system says about this process.
#pragma once

#include <cstddef>

namespace ck {

// State that must not cross a fork records this and compares it later.
long process_id();

// The cores that the affinity mask and the cgroup's quota leave to this process; at least 1.
std::size_t usable_cores();

struct MemoryInfo {
  std::size_t free, total;
};

// In bytes, within the limit of the container.
MemoryInfo host_memory();

}  // namespace ck
