// What the emulation asks of the operating system, apart from threads and fibers.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "qualifiers.h"

#ifdef _WIN32
#include <malloc.h>
#else
#include <unistd.h>
#endif

namespace cuwheel CUWHEEL_PRIVATE {

#ifdef _WIN32
// The parts of <windows.h> that are required, without its thousands of macros.
struct MemoryStatus {
  uint32_t size = sizeof(MemoryStatus), load;
  uint64_t physical, others[6];
};
int memory_status(MemoryStatus*) __asm__("GlobalMemoryStatusEx");
uint32_t processors_in(uint16_t group) __asm__("GetActiveProcessorCount");

inline size_t total_memory() {
  MemoryStatus status = {};
  return memory_status(&status) ? status.physical : 0;
}
inline unsigned processors() { return processors_in(0xffff); }

inline void* allocate_aligned(size_t alignment, size_t bytes) {
  return _aligned_malloc(bytes, alignment);
}
inline void free_aligned(void* memory) { _aligned_free(memory); }
#else
inline size_t total_memory() { return size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }
inline unsigned processors() { return unsigned(sysconf(_SC_NPROCESSORS_ONLN)); }

inline void* allocate_aligned(size_t alignment, size_t bytes) {
  if (alignment <= alignof(max_align_t)) return malloc(bytes);
  void* memory;
  return posix_memalign(&memory, alignment, bytes) ? nullptr : memory;
}
inline void free_aligned(void* memory) { free(memory); }
#endif

}  // namespace cuwheel CUWHEEL_PRIVATE
