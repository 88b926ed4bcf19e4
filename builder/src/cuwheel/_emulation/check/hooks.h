// What the compiler calls under -fsanitize=thread, alignment and object-size.
#pragma once

#include "worker.h"

#define CUWHEEL_CALLER uintptr_t(__builtin_return_address(0))

namespace cuwheel::check {

CUWHEEL_INLINE void any_access(const volatile void* at, size_t bytes, unsigned manner,
                               uintptr_t code) {
  if (Worker* worker = Worker::current()) worker->examine({uintptr_t(at), bytes}, manner, code);
}

inline void volatile_access(const volatile void* at, size_t bytes, unsigned manner,
                            uintptr_t code) {
  Worker* worker = Worker::current();
  if (!worker || !worker->examine({uintptr_t(at), bytes}, manner | kVolatile, code)) return;
  manner& kWrite ? worker->clock.release(uintptr_t(at)) : worker->clock.acquire(uintptr_t(at));
}

// Lasts as long as an atomic operation does.
class Atomic {
 public:
  enum Kind { kLoad, kStore, kExchange, kUpdate };

  Atomic(const volatile void* at, size_t bytes, Kind kind, int order, uintptr_t code)
      : worker_(Worker::current()), address_(uintptr_t(at)), reads_(kind != kStore) {
    if (!worker_) return;
    if (address_ % bytes) worker_->report_misaligned(address_, "an atomic", bytes, code);
    const unsigned manner = kind == kLoad ? kAtomic : kAtomic | kWrite;
    if (!worker_->examine({address_, bytes}, manner, code, kind == kUpdate)) worker_ = nullptr;
    if (!worker_ || kind == kLoad) return;
    if (order >= __ATOMIC_RELEASE) worker_->clock.fence(true);
    worker_->clock.release(address_);
  }
  ~Atomic() {
    if (worker_ && reads_) worker_->clock.acquire(address_);
  }

 private:
  Worker* worker_;
  uintptr_t address_;
  bool reads_;
};

inline void fence(int order, bool of_device) {
  Worker* worker = Worker::current();
  if (worker && order >= __ATOMIC_RELEASE) worker->clock.fence(of_device);
}

struct TypeMismatch {
  struct Type {
    uint16_t kind, info;
    char name[1];
  };
  const char* file;
  uint32_t line, column;
  const Type* type;
  uint8_t log_alignment, use;
};

}  // namespace cuwheel::check

#define CUWHEEL_HOOK extern "C" __attribute__((visibility("hidden")))

#define CUWHEEL_ACCESS(name, bytes, manner)                                 \
  CUWHEEL_HOOK void __tsan_##name##bytes(void* at) {                        \
    Worker::access<bytes, manner == kWrite>(uintptr_t(at), CUWHEEL_CALLER); \
  }                                                                         \
  CUWHEEL_HOOK void __tsan_unaligned_##name##bytes(void* at) {              \
    any_access(at, bytes, manner, CUWHEEL_CALLER);                          \
  }                                                                         \
  CUWHEEL_HOOK void __tsan_volatile_##name##bytes(void* at) {               \
    volatile_access(at, bytes, manner, CUWHEEL_CALLER);                     \
  }                                                                         \
  CUWHEEL_HOOK void __tsan_unaligned_volatile_##name##bytes(void* at) {     \
    volatile_access(at, bytes, manner, CUWHEEL_CALLER);                     \
  }
#define CUWHEEL_ACCESSES(bytes) \
  CUWHEEL_ACCESS(read, bytes, kRead) CUWHEEL_ACCESS(write, bytes, kWrite)

#define CUWHEEL_UPDATE(bits, name, builtin, kind)                                             \
  CUWHEEL_HOOK uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t* at,       \
                                                           uint##bits##_t value, int order) { \
    const Atomic atomic(at, bits / 8, Atomic::kind, order, CUWHEEL_CALLER);                   \
    return builtin(at, value, __ATOMIC_SEQ_CST);                                              \
  }
#define CUWHEEL_SWAP(bits, T, name)                                                            \
  CUWHEEL_HOOK bool __tsan_atomic##bits##_compare_exchange_##name(volatile T* at, T* expected, \
                                                                  T value, int order, int) {   \
    return swap(at, expected, value, order, CUWHEEL_CALLER);                                   \
  }
#define CUWHEEL_ATOMICS(bits, T)                                                                 \
  CUWHEEL_HOOK T __tsan_atomic##bits##_load(const volatile T* at, int order) {                   \
    const Atomic atomic(at, bits / 8, Atomic::kLoad, order, CUWHEEL_CALLER);                     \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                \
  }                                                                                              \
  CUWHEEL_HOOK void __tsan_atomic##bits##_store(volatile T* at, T value, int order) {            \
    const Atomic atomic(at, bits / 8, Atomic::kStore, order, CUWHEEL_CALLER);                    \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                               \
  }                                                                                              \
  CUWHEEL_HOOK T __tsan_atomic##bits##_compare_exchange_val(volatile T* at, T expected, T value, \
                                                            int order, int) {                    \
    swap(at, &expected, value, order, CUWHEEL_CALLER);                                           \
    return expected;                                                                             \
  }                                                                                              \
  CUWHEEL_SWAP(bits, T, strong)                                                                  \
  CUWHEEL_SWAP(bits, T, weak)                                                                    \
  CUWHEEL_UPDATE(bits, exchange, __atomic_exchange_n, kExchange)                                 \
  CUWHEEL_UPDATE(bits, fetch_add, __atomic_fetch_add, kUpdate)                                   \
  CUWHEEL_UPDATE(bits, fetch_sub, __atomic_fetch_sub, kUpdate)                                   \
  CUWHEEL_UPDATE(bits, fetch_and, __atomic_fetch_and, kUpdate)                                   \
  CUWHEEL_UPDATE(bits, fetch_or, __atomic_fetch_or, kUpdate)                                     \
  CUWHEEL_UPDATE(bits, fetch_xor, __atomic_fetch_xor, kUpdate)                                   \
  CUWHEEL_UPDATE(bits, fetch_nand, __atomic_fetch_nand, kUpdate)

namespace cuwheel::check {

template <class T>
bool swap(volatile T* at, T* expected, T value, int order, uintptr_t code) {
  const Atomic atomic(at, sizeof(T), Atomic::kUpdate, order, code);
  return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

CUWHEEL_ACCESSES(1)
CUWHEEL_ACCESSES(2)
CUWHEEL_ACCESSES(4)
CUWHEEL_ACCESSES(8)
CUWHEEL_ACCESSES(16)
CUWHEEL_ATOMICS(8, uint8_t)
CUWHEEL_ATOMICS(16, uint16_t)
CUWHEEL_ATOMICS(32, uint32_t)
CUWHEEL_ATOMICS(64, uint64_t)

CUWHEEL_HOOK void __tsan_read_range(void* at, size_t bytes) {
  any_access(at, bytes, kRead, CUWHEEL_CALLER);
}
CUWHEEL_HOOK void __tsan_write_range(void* at, size_t bytes) {
  any_access(at, bytes, kWrite, CUWHEEL_CALLER);
}
CUWHEEL_HOOK void __tsan_vptr_read(void* at) {
  any_access(at, sizeof(void*), kRead, CUWHEEL_CALLER);
}
CUWHEEL_HOOK void __tsan_vptr_update(void* at, void*) {
  any_access(at, sizeof(void*), kWrite, CUWHEEL_CALLER);
}
CUWHEEL_HOOK void __tsan_atomic_thread_fence(int order) {
  fence(order, true);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
CUWHEEL_HOOK void __tsan_atomic_signal_fence(int order) { fence(order, false); }
CUWHEEL_HOOK void __tsan_init() {}

CUWHEEL_HOOK void __ubsan_handle_type_mismatch_v1(void* data, void* at) {
  Worker* worker = Worker::current();
  const TypeMismatch& found = *static_cast<const TypeMismatch*>(data);
  const size_t alignment = size_t(1) << found.log_alignment;
  if (!worker || !at) return;
  uintptr_t(at) % alignment
      ? worker->report_misaligned(uintptr_t(at), found.type->name, alignment, CUWHEEL_CALLER)
      : worker->report_overflow(uintptr_t(at), found.type->name, CUWHEEL_CALLER);
}
CUWHEEL_HOOK void __ubsan_handle_alignment_assumption(void*, void*, void*, void*) {}

}  // namespace cuwheel::check
