// NVTX ranges. They do nothing in the CPU module, or if the toolkit had no NVTX headers.
#pragma once

namespace ck {

bool has_ranges();
void push_range(const char* name);
void pop_range();

// Names a scope in a profiler's timeline.
struct NvtxRange {
  explicit NvtxRange(const char* name) { push_range(name); }
  NvtxRange(const NvtxRange&) = delete;
  ~NvtxRange() { pop_range(); }
};

}  // namespace ck
