// What the operating system says about this process, and does for it.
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

// Only advice, for memory that has not been touched yet. A refusal costs speed.
void prefer_huge_pages(char* start, std::size_t bytes);

}  // namespace ck
