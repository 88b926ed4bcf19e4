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
};

struct Allocation {
  uintptr_t start = 0;
  size_t bytes = 0;
  cudaMemoryType type = cudaMemoryTypeUnregistered;
  bool owned = false;  // Or else registered.
  Usage* pool = nullptr;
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
    void* memory = nullptr;
    const Lock lock(mutex);
    if (bytes > total - used || posix_memalign(&memory, 512, bytes)) {
      return status(cudaErrorMemoryAllocation);
    }
#ifdef __linux__
    // Touching fresh memory a small page at a time takes longer than most kernels do.
    if (const size_t skip = -address(memory) % 4096; bytes >= 4 << 20) {
      madvise(static_cast<char*>(memory) + skip, bytes - skip, MADV_HUGEPAGE);
    }
#endif
    table_[address(memory)] = {address(memory), bytes, type, true, pool};
    used += bytes;
    if (pool && (pool->now += bytes) > pool->peak) pool->peak = pool->now.load();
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
    free(memory);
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
    return cudaSuccess;
  }

  cudaError_t withdraw(void* memory) {
    const Lock lock(mutex);
    return require(!holding(memory).owned && table_.erase(address(memory)),
                   cudaErrorHostMemoryNotRegistered);
  }

  Allocation find(const void* memory) {
    const Lock lock(mutex);
    return holding(memory);
  }

  // Memory that is not in the table, such as Thrust's or a symbol's, is taken on trust.
  bool holds(const void* memory, size_t bytes) {
    const Allocation found = find(memory);
    return memory && (!found.owned || bytes <= found.start + found.bytes - address(memory));
  }

 private:
  static uintptr_t address(const void* memory) { return reinterpret_cast<uintptr_t>(memory); }

  Allocation holding(const void* memory) const {
    auto after = table_.upper_bound(address(memory));
    if (after == table_.begin()) return {};
    const Allocation& before = (--after)->second;
    return address(memory) - before.start < before.bytes ? before : Allocation{};
  }

  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  std::map<uintptr_t, Allocation> table_;
};

inline cudaError_t check_rows(const void* memory, size_t pitch, size_t width, size_t height) {
  if (!width || !height) return status();
  if (width > pitch) return status(cudaErrorInvalidPitchValue);
  return require(Heap::get().holds(memory, pitch * (height - 1) + width));
}

// A symbol is the variable itself or, as in the C interface, its address as a const void*. Any
// other temporary is the mistake of passing its address or its name.
template <class Symbol>
cudaError_t locate(Symbol&& symbol, size_t offset, size_t bytes, char*& out) {
  out = const_cast<char*>(&reinterpret_cast<const volatile char&>(symbol)) + offset;
  if constexpr (std::is_same_v<std::decay_t<Symbol>, const void*>) {
    out = static_cast<char*>(const_cast<void*>(symbol)) + offset;
    return require(symbol, cudaErrorInvalidSymbol);
  } else if constexpr (!std::is_lvalue_reference_v<Symbol>) {
    return status(cudaErrorInvalidSymbol);
  } else if constexpr (std::is_array_v<std::remove_reference_t<Symbol>> &&
                       !std::extent_v<std::remove_reference_t<Symbol>>) {
    return status();
  } else {
    return require(offset <= sizeof symbol && bytes <= sizeof symbol - offset);
  }
}

}  // namespace cuwheel CUWHEEL_PRIVATE

template <class T>
cudaError_t cudaMalloc(T** out, size_t bytes) {
  return cuwheel::Heap::get().allocate(out, bytes, cudaMemoryTypeDevice);
}
template <class T>
cudaError_t cudaMallocManaged(T** out, size_t bytes, unsigned = cudaMemAttachGlobal) {
  return cuwheel::Heap::get().allocate(out, bytes, cudaMemoryTypeManaged);
}
template <class T>
cudaError_t cudaHostAlloc(T** out, size_t bytes, unsigned) {
  return cuwheel::Heap::get().allocate(out, bytes, cudaMemoryTypeHost);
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
inline cudaError_t cudaFree(void* memory) { return cuwheel::Heap::get().release(memory, false); }
inline cudaError_t cudaFreeHost(void* memory) { return cuwheel::Heap::get().release(memory, true); }

inline cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned) {
  return cuwheel::Heap::get().enrol(memory, bytes);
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

// CUDA 12 names the place by a number, and CUDA 13 by a cudaMemLocation and flags.
inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int,
                                        cudaStream_t = nullptr) {
  return cuwheel::check_rows(memory, bytes, bytes, 1);
}
inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, cudaMemLocation, unsigned,
                                        cudaStream_t = nullptr) {
  return cuwheel::check_rows(memory, bytes, bytes, 1);
}
template <class Place>
cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise, Place) {
  return cuwheel::check_rows(memory, bytes, bytes, 1);
}

inline cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  if (unsigned(kind) > cudaMemcpyDefault) return cuwheel::status(cudaErrorInvalidMemcpyDirection);
  if (const auto error = cuwheel::check_rows(to, to_pitch, width, height)) return error;
  if (const auto error = cuwheel::check_rows(from, from_pitch, width, height)) return error;
  for (size_t row = 0; width && row < height; ++row) {
    memmove(static_cast<char*>(to) + row * to_pitch,
            static_cast<const char*>(from) + row * from_pitch, width);
  }
  return cudaSuccess;
}
inline cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t = nullptr) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t = nullptr) {
  return cudaMemcpy(to, from, bytes, kind);
}
inline cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                                  size_t bytes) {
  if (to_device || from_device) return cuwheel::status(cudaErrorInvalidDevice);
  return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
inline cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                       size_t bytes, cudaStream_t = nullptr) {
  return cudaMemcpyPeer(to, to_device, from, from_device, bytes);
}

inline cudaError_t cudaMemset2D(void* memory, size_t pitch, int value, size_t width,
                                size_t height) {
  if (const auto error = cuwheel::check_rows(memory, pitch, width, height)) return error;
  for (size_t row = 0; width && row < height; ++row) {
    memset(static_cast<char*>(memory) + row * pitch, value, width);
  }
  return cudaSuccess;
}
inline cudaError_t cudaMemset2DAsync(void* memory, size_t pitch, int value, size_t width,
                                     size_t height, cudaStream_t = nullptr) {
  return cudaMemset2D(memory, pitch, value, width, height);
}
inline cudaError_t cudaMemset(void* memory, int value, size_t bytes) {
  return cudaMemset2D(memory, bytes, value, bytes, 1);
}
inline cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t = nullptr) {
  return cudaMemset(memory, value, bytes);
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol&& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  char* to;
  if (const auto error = cuwheel::locate(std::forward<Symbol>(symbol), offset, bytes, to))
    return error;
  return cudaMemcpy(to, from, bytes, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, Symbol&& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  char* from;
  if (const auto error = cuwheel::locate(std::forward<Symbol>(symbol), offset, bytes, from))
    return error;
  return cudaMemcpy(to, from, bytes, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol&& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t = nullptr) {
  return cudaMemcpyToSymbol(std::forward<Symbol>(symbol), from, bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, Symbol&& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t = nullptr) {
  return cudaMemcpyFromSymbol(to, std::forward<Symbol>(symbol), bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** out, Symbol&& symbol) {
  char* address;
  if (const auto error = cuwheel::locate(std::forward<Symbol>(symbol), 0, 0, address)) return error;
  return cuwheel::answer(out, address);
}
template <class Symbol>
cudaError_t cudaGetSymbolSize(size_t* out, const Symbol& symbol) {
  static_assert(!std::is_same_v<Symbol, const void*>, "the emulation needs the variable itself");
  return cuwheel::answer(out, sizeof symbol);
}
