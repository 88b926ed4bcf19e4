// Telling shared memory from the rest by its address.
#pragma once

#include "block.h"

namespace cuwheel CUWHEEL_PRIVATE {

#if defined(CUWHEEL_CHECK)
constexpr bool kKnowsStaticShared = true;
inline bool is_static_shared(const void* pointer) { return check::is_shared(pointer); }
#elif defined(__linux__) && !defined(CUWHEEL_ASAN)
constexpr bool kKnowsStaticShared = true;

// The parts of <link.h> that are required, without its thousands of macros.
struct ElfSegment {
  uint32_t type, flags;
  uint64_t offset, address, physical, file_bytes, bytes, alignment;
};
struct ElfModule {
  uintptr_t base;
  const char* name;
  const ElfSegment* segments;
  uint16_t count;
  uint64_t loads, unloads, number;
  uintptr_t thread_locals;
};
__attribute__((visibility("default"))) int each_module(int (*)(ElfModule*, size_t, void*),
                                                       void*) __asm__("dl_iterate_phdr");

// Static shared memory is among the thread_local variables of this module.
inline bool is_static_shared(const void* pointer) {
  static thread_local Span own = {};
  const auto find = [](ElfModule* module, size_t, void*) {
    constexpr uint32_t kThreadLocal = 7;
    for (const ElfSegment* each = module->segments; each < module->segments + module->count;
         ++each) {
      if (each->type == kThreadLocal && uintptr_t(&own) - module->thread_locals < each->bytes) {
        own = {module->thread_locals, module->thread_locals + each->bytes};
      }
    }
    return int(own.end != 0);
  };
  if (!own.end) each_module(find, nullptr);
  return uintptr_t(pointer) - own.at < own.end - own.at;
}
#elif defined(_WIN32)
constexpr bool kKnowsStaticShared = true;

// mingw-w64 puts these at the ends of the module's thread_local variables.
extern __thread char first_thread_local __asm__("_tls_start");
extern __thread char last_thread_local __asm__("_tls_end");

inline bool is_static_shared(const void* pointer) {
  const uintptr_t first = uintptr_t(&first_thread_local);
  return uintptr_t(pointer) - first < uintptr_t(&last_thread_local) - first;
}
#else
constexpr bool kKnowsStaticShared = false;
inline bool is_static_shared(const void*) { return false; }
#endif

inline bool is_shared(const void* pointer) {
  return uintptr_t(pointer) - uintptr_t(running->dynamic_shared) <= kMaxShared ||
         is_static_shared(pointer);
}

}  // namespace cuwheel CUWHEEL_PRIVATE
