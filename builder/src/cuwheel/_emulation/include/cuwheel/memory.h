// Allocation and copies. Every kind of memory is the host's; a table remembers which is which.
#pragma once

#include <map>

#include "constants.h"
#include "properties.h"
#include "streams.h"

struct cudaMemLocation {
  cudaMemLocationType type;
  int id;
};
struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};

namespace cuwheel CUWHEEL_PRIVATE {

// The bytes that a memory pool has handed out.
struct Usage {
  std::atomic<uint64_t> now{0}, peak{0};

  void add(size_t bytes) {
    if ((now += bytes) > peak) peak = now.load();
  }
};

// A page of managed memory.
struct Advice {
  signed char read_mostly = 0, accessed_by_device = 0, accessed_by_host = 0;
  signed char preferred = cudaInvalidDeviceId, prefetched_to = cudaInvalidDeviceId;
};

// A graph's allocation, which is made by running it, any number of times.
struct Lease : Job {
  virtual cudaError_t end() = 0;
};

struct Allocation {
  uintptr_t start = 0;
  size_t bytes = 0;
  cudaMemoryType type = cudaMemoryTypeUnregistered;
  bool owned = false;  // Or else registered.
  Usage* pool = nullptr;
  unsigned flags = 0;
  Advice* advice = nullptr;
  Lease* lease = nullptr;
};

class Heap {
 public:
  std::atomic<size_t> used{0};

  // It is never destroyed, because the destructors of static objects free memory too.
  static Heap& get() {
    static Heap* const heap = [] {
      constexpr auto unlock = [] { pthread_mutex_unlock(&mutex); };
      pthread_atfork([] { pthread_mutex_lock(&mutex); }, unlock, unlock);
      return new Heap;
    }();
    return *heap;
  }

  template <class T>
  cudaError_t allocate(T** out, size_t bytes, cudaMemoryType type, Usage* pool = nullptr) {
    if (const auto error = require(out)) return error;
    *out = nullptr;
    if (!bytes) return cudaSuccess;
    static const size_t total = total_memory();
    const Lock lock(mutex);
    void* memory = bytes > total - used ? nullptr : obtain(bytes, type);
    if (!memory) return status(cudaErrorMemoryAllocation);
#ifdef __linux__
    // Touching fresh memory a small page at a time takes longer than most kernels do.
    if (const size_t skip = -address(memory) % 4096; bytes >= 4 << 20) {
      madvise(static_cast<char*>(memory) + skip, bytes - skip, MADV_HUGEPAGE);
    }
#endif
    table_[address(memory)] = {address(memory), bytes, type, true, pool};
    used += bytes;
    if (pool) pool->add(bytes);
    *out = static_cast<T*>(memory);
    return cudaSuccess;
  }

  cudaError_t release(void* memory, bool on_host) {
    if (!memory) return status();
    const Lock lock(mutex);
    const Allocation found = holding(memory);
    if (!found.owned || found.start != address(memory) ||
        on_host != (found.type == cudaMemoryTypeHost)) {
      return status(cudaErrorInvalidValue);
    }
    table_.erase(found.start);
    used -= found.bytes;
    if (found.pool) found.pool->now -= found.bytes;
    delete[] found.advice;
    give_back(memory);
    return status();
  }

  cudaError_t enrol(void* memory, size_t bytes) {
    if (const auto error = require(memory && bytes)) return error;
    const Lock lock(mutex);
    const auto later = table_.lower_bound(address(memory));
    if (holding(memory).bytes ||
        (later != table_.end() && later->first - address(memory) < bytes)) {
      return status(cudaErrorHostMemoryAlreadyRegistered);
    }
    table_[address(memory)] = {address(memory), bytes, cudaMemoryTypeHost};
    CUWHEEL_TELL(enrol(memory, bytes));
    return cudaSuccess;
  }

  cudaError_t withdraw(void* memory) {
    const Lock lock(mutex);
    const bool found = !holding(memory).owned && table_.erase(address(memory));
    if (found) CUWHEEL_TELL(release(memory));
    return require(found, cudaErrorHostMemoryNotRegistered);
  }

  Allocation find(const void* memory) {
    const Lock lock(mutex);
    return holding(memory);
  }

  template <class Change>
  void amend(const void* memory, Change change) {
    const Lock lock(mutex);
    if (const Allocation found = holding(memory); found.bytes) change(table_[found.start]);
  }

  // Memory that is not in the table, such as Thrust's or a symbol's, is taken on trust.
  bool holds(const void* memory, size_t bytes) {
    const Allocation found = find(memory);
    return memory && (!found.owned || bytes <= found.start + found.bytes - address(memory));
  }

 private:
  static uintptr_t address(const void* memory) { return reinterpret_cast<uintptr_t>(memory); }

#ifdef CUWHEEL_CHECK
  static void* obtain(size_t bytes, cudaMemoryType type) {
    return check::allocate(bytes, type != cudaMemoryTypeHost);
  }
  static void give_back(void* memory) { check::release(memory); }
#else
  static void* obtain(size_t bytes, cudaMemoryType type) {
    void* const memory = allocate_aligned(512, bytes);
    if (!memory) return nullptr;
    // Programs count on a GPU's managed memory being zero. Larger blocks are fresh pages anyway.
    return type == cudaMemoryTypeManaged && bytes <= 64 << 20 ? memset(memory, 0, bytes) : memory;
  }
  static void give_back(void* memory) { free_aligned(memory); }
#endif

  Allocation holding(const void* memory) const {
    auto after = table_.upper_bound(address(memory));
    if (after == table_.begin()) return {};
    const Allocation& before = (--after)->second;
    return address(memory) - before.start < before.bytes ? before : Allocation{};
  }

  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  std::map<uintptr_t, Allocation> table_;
};

CUWHEEL_INLINE cudaError_t check_rows(const void* memory, size_t pitch, size_t width,
                                      size_t height) {
  asm("" : "+r"(memory));  // Or GCC warns that the target of a copy is read before it is set.
  if (!width || !height) return status();
  if (width > pitch) return status(cudaErrorInvalidPitchValue);
  return require(Heap::get().holds(memory, pitch * (height - 1) + width));
}

template <class T>
cudaError_t allocate(T** out, size_t bytes, cudaMemoryType type) {
  if (const auto error = intrude(Recorder::kUnsafe)) return error;
  return Heap::get().allocate(out, bytes, type);
}

inline cudaError_t free_on_device(void* memory) {
  const Allocation found = Heap::get().find(memory);
  if (found.lease && found.start == uintptr_t(memory)) return status(found.lease->end());
  return Heap::get().release(memory, false);
}

inline void set_host_flags(void* memory, unsigned flags) {
  Heap::get().amend(memory,
                    [&](Allocation& pinned) { pinned.flags = flags | cudaHostAllocMapped; });
}

}  // namespace cuwheel CUWHEEL_PRIVATE

template <class T>
cudaError_t cudaMalloc(T** out, size_t bytes) {
  return cuwheel::allocate(out, bytes, cudaMemoryTypeDevice);
}
template <class T>
cudaError_t cudaMallocManaged(T** out, size_t bytes, unsigned = cudaMemAttachGlobal) {
  return cuwheel::allocate(out, bytes, cudaMemoryTypeManaged);
}
template <class T>
cudaError_t cudaHostAlloc(T** out, size_t bytes, unsigned flags) {
  if (const auto error = cuwheel::allocate(out, bytes, cudaMemoryTypeHost)) return error;
  cuwheel::set_host_flags(const_cast<std::remove_cv_t<T>*>(*out), flags);
  return cudaSuccess;
}
template <class T>
cudaError_t cudaMallocHost(T** out, size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc(out, bytes, flags);
}
template <class T>
cudaError_t cudaMallocPitch(T** out, size_t* pitch, size_t width, size_t height) {
  if (const auto error = cuwheel::answer(pitch, (width + 511) / 512 * 512)) return error;
  size_t bytes;
  const bool huge = *pitch < width || __builtin_mul_overflow(*pitch, height, &bytes);
  return cudaMalloc(out, huge ? SIZE_MAX : bytes);
}
inline cudaError_t cudaFree(void* memory) {
  // A fault does not stop it.
  const cudaError_t error = cuwheel::intrude(cuwheel::Recorder::kUnsafe);
  return error == cudaErrorStreamCaptureUnsupported ? error : cuwheel::free_on_device(memory);
}
inline cudaError_t cudaFreeHost(void* memory) { return cuwheel::Heap::get().release(memory, true); }

inline cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned flags) {
  if (const auto error = cuwheel::Heap::get().enrol(memory, bytes)) return error;
  cuwheel::set_host_flags(memory, flags & cudaHostRegisterPortable);
  return cudaSuccess;
}
inline cudaError_t cudaHostGetFlags(unsigned* out, void* memory) {
  const cuwheel::Allocation found = cuwheel::Heap::get().find(memory);
  return cuwheel::answer(found.type == cudaMemoryTypeHost ? out : nullptr, found.flags);
}
inline cudaError_t cudaHostUnregister(void* memory) {
  return cuwheel::Heap::get().withdraw(memory);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** out, void* memory, unsigned) {
  const bool pinned = cuwheel::Heap::get().find(memory).type == cudaMemoryTypeHost;
  return cuwheel::answer(pinned ? out : nullptr, static_cast<T*>(memory));
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* out, const void* memory) {
  const cudaMemoryType type = cuwheel::Heap::get().find(memory).type;
  void* pointer = const_cast<void*>(memory);
  return cuwheel::answer(
      out, cudaPointerAttributes{type, type ? 0 : cudaInvalidDeviceId, type ? pointer : nullptr,
                                 type == cudaMemoryTypeDevice ? nullptr : pointer});
}

inline cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  if (available) *available = cuwheel::total_memory() - cuwheel::Heap::get().used;
  if (total) *total = cuwheel::total_memory();
  return cuwheel::status();
}

inline cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  if (unsigned(kind) > cudaMemcpyDefault) return cuwheel::status(cudaErrorInvalidMemcpyDirection);
  if (const auto error = cuwheel::intrude(cuwheel::Recorder::kOnStream)) return error;
  if (const auto error = cuwheel::check_rows(to, to_pitch, width, height)) return error;
  if (const auto error = cuwheel::check_rows(from, from_pitch, width, height)) return error;
  for (size_t row = 0; width && row < height; ++row) {
    memmove(static_cast<char*>(to) + row * to_pitch,
            static_cast<const char*>(from) + row * from_pitch, width);
    CUWHEEL_TELL(copied(static_cast<char*>(to) + row * to_pitch,
                        static_cast<const char*>(from) + row * from_pitch, width));
  }
  return cudaSuccess;
}
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}
inline cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                                  size_t bytes) {
  if (to_device || from_device) return cuwheel::status(cudaErrorInvalidDevice);
  return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

inline cudaError_t cudaMemset2D(void* memory, size_t pitch, int value, size_t width,
                                size_t height) {
  if (const auto error = cuwheel::intrude(cuwheel::Recorder::kOnStream)) return error;
  if (const auto error = cuwheel::check_rows(memory, pitch, width, height)) return error;
  for (size_t row = 0; width && row < height; ++row) {
    memset(static_cast<char*>(memory) + row * pitch, value, width);
  }
  return cudaSuccess;
}
inline cudaError_t cudaMemset(void* memory, int value, size_t bytes) {
  return cudaMemset2D(memory, bytes, value, bytes, 1);
}
