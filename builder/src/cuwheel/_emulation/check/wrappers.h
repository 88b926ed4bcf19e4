// The C and C++ libraries' functions for memory, which the linker's --wrap leads here.
#pragma once

#include "hooks.h"

extern "C" {
void* __real_memcpy(void*, const void*, size_t);
void* __real_memmove(void*, const void*, size_t);
void* __real_memset(void*, int, size_t);
void* __real_malloc(size_t);
void __real_free(void*);
void* __real__Znwm(size_t);
void* __real__Znam(size_t);
void* __real__ZnwmSt11align_val_t(size_t, size_t);
}

namespace cuwheel::check {

inline void* allocate_region(size_t bytes, const char* name, bool starts_unset, Trace trace) {
  const Inside inside;
  auto region = std::make_unique<Region>(Region::kAllocation, bytes);
  if (!region->has_memory()) return nullptr;
  region->name = name, region->allocated_at = trace;
  if (starts_unset) region->make_unset();
  const Locked lock;
  return reinterpret_cast<void*>(Regions::get().add(std::move(region))->start);
}

inline void borrow_region(const void* memory, size_t bytes, const char* name) {
  const Inside inside;
  auto region = std::make_unique<Region>(Region::kBorrowed, Range{uintptr_t(memory), bytes});
  region->name = name, region->allocated_at = Trace::here();
  const Locked lock;
  Regions::get().add(std::move(region));
}

// Set once the module's own malloc or new has given device memory.
inline std::atomic<bool> has_heap_regions{false};

// Null unless the user's device code asks.
inline void* allocate_in_kernel(size_t bytes, uintptr_t code) {
  Worker* worker = Worker::current();
  if (!worker || is_inside || worker->is_emulation(code)) return nullptr;
  has_heap_regions = true;
  return allocate_region(bytes ? bytes : 1, "a kernel's allocation", true, {});
}

// Thrust's serial back end takes its device memory from the host's heap.
inline void* noted_if_thrusts(void* memory, size_t bytes, uintptr_t code) {
  if (!memory || !bytes || is_inside || !Place::at(code).in_thrust) return memory;
  has_heap_regions = true;
  borrow_region(memory, bytes, "Thrust's allocation");
  return memory;
}

// Whether the memory was the checker's, and so is gone.
inline bool takes_back(void* memory) {
  if (!has_heap_regions.load(std::memory_order_relaxed) || is_inside) return false;
  const Locked lock;
  Region* region = Regions::get().holding(uintptr_t(memory));
  if (!region || region->start != uintptr_t(memory) || !region->reach) return false;
  const bool is_ours = region->kind == Region::kAllocation;
  if (!region->is_freed) Regions::get().remove(*region);
  if (Worker* worker = Worker::current()) worker->forget_regions();
  return is_ours;
}

CUWHEEL_INLINE void* move(void* to, const void* from, size_t bytes, uintptr_t code) {
  any_access(from, bytes, kRead, code);
  any_access(to, bytes, kWrite, code);
  return __real_memmove(to, from, bytes);
}

// Newer versions of Clang call the second of each pair.
#define CUWHEEL_COPIES(prefix)                                                   \
  CUWHEEL_HOOK void* prefix##memcpy(void* to, const void* from, size_t bytes) {  \
    return move(to, from, bytes, CUWHEEL_CALLER);                                \
  }                                                                              \
  CUWHEEL_HOOK void* prefix##memmove(void* to, const void* from, size_t bytes) { \
    return move(to, from, bytes, CUWHEEL_CALLER);                                \
  }                                                                              \
  CUWHEEL_HOOK void* prefix##memset(void* to, int value, size_t bytes) {         \
    any_access(to, bytes, kWrite, CUWHEEL_CALLER);                               \
    return __real_memset(to, value, bytes);                                      \
  }
CUWHEEL_COPIES(__wrap_)
CUWHEEL_COPIES(__tsan_)

CUWHEEL_HOOK void* __wrap_malloc(size_t bytes) {
  void* memory = allocate_in_kernel(bytes, CUWHEEL_CALLER);
  return memory ? memory : noted_if_thrusts(__real_malloc(bytes), bytes, CUWHEEL_CALLER);
}
CUWHEEL_HOOK void* __wrap__ZnwmSt11align_val_t(size_t bytes, size_t alignment) {
  if (void* memory = allocate_in_kernel(bytes, CUWHEEL_CALLER)) return memory;
  return noted_if_thrusts(__real__ZnwmSt11align_val_t(bytes, alignment), bytes, CUWHEEL_CALLER);
}
#define CUWHEEL_NEW(name)                                     \
  CUWHEEL_HOOK void* __wrap_##name(size_t bytes) {            \
    void* memory = allocate_in_kernel(bytes, CUWHEEL_CALLER); \
    return memory ? memory : __real_##name(bytes);            \
  }
CUWHEEL_NEW(_Znwm)
CUWHEEL_NEW(_Znam)

CUWHEEL_HOOK void __wrap_free(void* memory) {
  if (!takes_back(memory)) __real_free(memory);
}
// The forms of delete take up to two more words, which are passed on whether or not they are there.
#define CUWHEEL_DELETE(name)                                                   \
  extern "C" void __real_##name(void*, size_t, size_t);                        \
  CUWHEEL_HOOK void __wrap_##name(void* memory, size_t second, size_t third) { \
    if (!takes_back(memory)) __real_##name(memory, second, third);             \
  }
CUWHEEL_DELETE(_ZdlPv)
CUWHEEL_DELETE(_ZdlPvm)
CUWHEEL_DELETE(_ZdaPv)
CUWHEEL_DELETE(_ZdaPvm)
CUWHEEL_DELETE(_ZdlPvSt11align_val_t)
CUWHEEL_DELETE(_ZdlPvmSt11align_val_t)

}  // namespace cuwheel::check
