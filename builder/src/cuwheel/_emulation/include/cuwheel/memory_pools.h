// Memory pools. A pool keeps nothing in reserve: it only counts.
#pragma once

#include "memory.h"

struct cudaMemAccessDesc {
  cudaMemLocation location;
  cudaMemAccessFlags flags;
};
struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  cudaMemAllocationHandleType handleTypes;
  cudaMemLocation location;
  void* win32SecurityAttributes;
  size_t maxSize;
  unsigned short usage;
};

struct CUWHEEL_PRIVATE CUmemPoolHandle_st {
  cuwheel::Usage usage;
  std::atomic<uint64_t> threshold{0};
  std::atomic<int> reuse[3] = {{1}, {1}, {1}};
};
using cudaMemPool_t = CUmemPoolHandle_st*;

namespace cuwheel CUWHEEL_PRIVATE {

inline CUmemPoolHandle_st default_pool;
inline std::atomic<cudaMemPool_t> current_pool{&default_pool};

inline bool is_on_device(const cudaMemPoolProps& pool) {
  return pool.allocType == cudaMemAllocationTypePinned &&
         pool.location.type == cudaMemLocationTypeDevice && !pool.location.id;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* out, int device) {
  if (device) return cuwheel::status(cudaErrorInvalidDevice);
  return cuwheel::answer(out, &cuwheel::default_pool);
}
inline cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* out, int device) {
  if (device) return cuwheel::status(cudaErrorInvalidDevice);
  return cuwheel::answer(out, cuwheel::current_pool.load());
}
inline cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  if (device) return cuwheel::status(cudaErrorInvalidDevice);
  return cuwheel::answer(pool ? &cuwheel::current_pool : nullptr, pool);
}

inline cudaError_t cudaMemPoolCreate(cudaMemPool_t* out, const cudaMemPoolProps* wanted) {
  if (const auto error = cuwheel::require(out && wanted && cuwheel::is_on_device(*wanted)))
    return error;
  return cuwheel::answer(out, new CUmemPoolHandle_st);
}
inline cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  if (const auto error = cuwheel::require(pool && pool != &cuwheel::default_pool)) return error;
  if (cuwheel::current_pool == pool) cuwheel::current_pool = &cuwheel::default_pool;
  // Allocations may outlive their pool, and still count in it when they are freed.
  if (!pool->usage.now) delete pool;
  return cudaSuccess;
}
inline cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) { return cuwheel::require(pool); }
inline cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list,
                                        size_t count) {
  for (size_t i = 0; list && i < count; ++i) {
    if (list[i].location.id) return cuwheel::status(cudaErrorInvalidDevice);
  }
  return cuwheel::require(pool && (list || !count));
}
inline cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* out, cudaMemPool_t pool,
                                        cudaMemLocation* location) {
  if (const auto error = cuwheel::require(pool && location)) return error;
  const bool is_own = location->type == cudaMemLocationTypeDevice && !location->id;
  return cuwheel::answer(out,
                         is_own ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone);
}

inline cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                           void* out) {
  if (const auto error = cuwheel::require(pool)) return error;
  auto* wide = static_cast<uint64_t*>(out);
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return cuwheel::answer(wide, pool->threshold.load());
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
      return cuwheel::answer(wide, pool->usage.now.load());
    case cudaMemPoolAttrReservedMemHigh:
    case cudaMemPoolAttrUsedMemHigh:
      return cuwheel::answer(wide, pool->usage.peak.load());
    default:
      if (attribute - 1u >= 3) return cuwheel::status(cudaErrorInvalidValue);
      return cuwheel::answer(static_cast<int*>(out), pool->reuse[attribute - 1].load());
  }
}

inline cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                           void* value) {
  if (const auto error = cuwheel::require(pool && value)) return error;
  if (attribute - 1u < 3) {
    pool->reuse[attribute - 1] = *static_cast<int*>(value);
  } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
    pool->threshold = *static_cast<uint64_t*>(value);
  } else if ((attribute == cudaMemPoolAttrReservedMemHigh ||
              attribute == cudaMemPoolAttrUsedMemHigh) &&
             !*static_cast<uint64_t*>(value)) {
    pool->usage.peak = pool->usage.now.load();
  } else {
    return cuwheel::status(cudaErrorInvalidValue);
  }
  return cudaSuccess;
}
