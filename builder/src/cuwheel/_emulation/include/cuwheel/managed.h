// Advice about managed memory. No page ever moves, so it is only remembered.
#pragma once

#include "memory.h"

namespace cuwheel CUWHEEL_PRIVATE {

// What the pages of a range have been told. Memory that is not managed has none.
struct Pages {
  static constexpr size_t kBytes = 4096;
  Advice *first = nullptr, *last = nullptr;

  Pages(const void* memory, size_t bytes) {
    Heap::get().amend(memory, [&](Allocation& whole) {
      const size_t offset = uintptr_t(memory) - whole.start;
      if (whole.type != cudaMemoryTypeManaged || !bytes || bytes > whole.bytes - offset) return;
      if (!whole.advice) whole.advice = new Advice[whole.bytes / kBytes + 1];
      first = whole.advice + offset / kBytes;
      last = whole.advice + (offset + bytes - 1) / kBytes + 1;
    });
  }

  void set(signed char Advice::* field, int value) const {
    for (Advice* page = first; page != last; ++page) page->*field = static_cast<signed char>(value);
  }

  int common(signed char Advice::* field) const {
    for (Advice* page = first; page != last; ++page) {
      if (page->*field != first->*field) return Advice().*field;
    }
    return first->*field;
  }
};

inline int place(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

inline cudaError_t check_place(int device) {
  return require(device == 0 || device == cudaCpuDeviceId, cudaErrorInvalidDevice);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

// CUDA 12 names the place by a number, and CUDA 13 by a cudaMemLocation.
inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                        cudaStream_t = nullptr) {
  if (const auto error = cuwheel::check_rows(memory, bytes, bytes, 1)) return error;
  if (const auto error = cuwheel::check_place(device)) return error;
  cuwheel::Pages(memory, bytes).set(&cuwheel::Advice::prefetched_to, device);
  return cudaSuccess;
}
inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, cudaMemLocation location,
                                        unsigned, cudaStream_t stream = nullptr) {
  return cudaMemPrefetchAsync(memory, bytes, cuwheel::place(location), stream);
}

inline cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  using cuwheel::Advice;
  if (const auto error = cuwheel::check_rows(memory, bytes, bytes, 1)) return error;
  if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy) {
    if (const auto error = cuwheel::check_place(device)) return error;
  }
  const cuwheel::Pages pages(memory, bytes);
  const bool sets = advice % 2;
  if (advice <= cudaMemAdviseUnsetReadMostly) {
    pages.set(&Advice::read_mostly, sets);
  } else if (advice <= cudaMemAdviseUnsetPreferredLocation) {
    pages.set(&Advice::preferred, sets ? device : cudaInvalidDeviceId);
  } else {
    pages.set(device ? &Advice::accessed_by_host : &Advice::accessed_by_device, sets);
  }
  return cudaSuccess;
}
inline cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                                 cudaMemLocation location) {
  return cudaMemAdvise(memory, bytes, advice, cuwheel::place(location));
}

inline cudaError_t cudaMemRangeGetAttribute(void* data, size_t size,
                                            cudaMemRangeAttribute attribute, const void* memory,
                                            size_t bytes) {
  using cuwheel::Advice;
  const cuwheel::Pages pages(memory, bytes);
  const bool fits =
      attribute == cudaMemRangeAttributeAccessedBy ? size && size % 4 == 0 : size == 4;
  if (const auto error = cuwheel::require(data && fits && pages.first)) return error;
  int* out = static_cast<int*>(data);
  if (attribute == cudaMemRangeAttributeReadMostly) {
    *out = pages.common(&Advice::read_mostly);
  } else if (attribute == cudaMemRangeAttributeAccessedBy) {
    int* const end = out + size / 4;
    if (pages.common(&Advice::accessed_by_device)) *out++ = 0;
    if (out != end && pages.common(&Advice::accessed_by_host)) *out++ = cudaCpuDeviceId;
    while (out != end) *out++ = cudaInvalidDeviceId;
  } else {
    const bool is_prefetch = attribute == cudaMemRangeAttributeLastPrefetchLocation ||
                             attribute >= cudaMemRangeAttributeLastPrefetchLocationType;
    *out = pages.common(is_prefetch ? &Advice::prefetched_to : &Advice::preferred);
    if (attribute == cudaMemRangeAttributePreferredLocationType ||
        attribute == cudaMemRangeAttributeLastPrefetchLocationType) {
      *out = *out == cudaInvalidDeviceId ? cudaMemLocationTypeInvalid
             : *out                      ? cudaMemLocationTypeHost
                                         : cudaMemLocationTypeDevice;
    }
  }
  return cudaSuccess;
}
inline cudaError_t cudaMemRangeGetAttributes(void** data, size_t* sizes,
                                             cudaMemRangeAttribute* attributes, size_t count,
                                             const void* memory, size_t bytes) {
  cudaError_t error = cuwheel::require(data && sizes && attributes && count);
  for (size_t i = 0; !error && i < count; ++i) {
    error = cudaMemRangeGetAttribute(data[i], sizes[i], attributes[i], memory, bytes);
  }
  return error;
}

inline cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, const volatile void* memory,
                                            size_t bytes = 0,
                                            unsigned flags = cudaMemAttachSingle) {
  const cuwheel::Allocation found = cuwheel::Heap::get().find(const_cast<const void*>(memory));
  const bool is_whole = found.type == cudaMemoryTypeManaged && found.start == uintptr_t(memory) &&
                        (!bytes || bytes == found.bytes);
  const bool has_stream = stream && stream != cudaStreamLegacy;
  return cuwheel::require(memory && (is_whole || !found.owned) &&
                          (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                           (flags == cudaMemAttachSingle && has_stream)));
}
