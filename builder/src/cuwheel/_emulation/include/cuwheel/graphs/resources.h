// What a graph shares with its copies: memory, conditions and the user's objects.
#pragma once

#include "types.h"

namespace cuwheel CUWHEEL_PRIVATE {

inline Usage graph_usage;

// An allocation node's memory. Its address is fixed, so it is held for as long as it is allocated
// or any graph may allocate it.
struct Reservation final : Lease {
  void* memory = nullptr;
  size_t bytes = 0;
  std::atomic<bool> allocated{false};

  ~Reservation() override { Heap::get().release(memory, false); }

  cudaError_t run() override {
    if (allocated.exchange(true)) return cudaErrorInvalidValue;
    graph_usage.add(bytes);
    retain();
    return cudaSuccess;
  }
  cudaError_t end() override {
    if (!allocated.exchange(false)) return cudaErrorInvalidValue;
    graph_usage.now -= bytes;
    release();
    return cudaSuccess;
  }
};

struct Resource : Counted {
  virtual void before_launch() {}
};

struct Condition final : Resource {
  std::atomic<unsigned> value{0};
  unsigned initial = 0;
  bool resets = false;

  static Condition& of(cudaGraphConditionalHandle handle) {
    return *reinterpret_cast<Condition*>(handle);
  }
  void before_launch() override {
    if (resets) value = initial;
  }
};

struct UserObject final : Resource, CUuserObject_st {
  void* data = nullptr;
  cudaHostFn_t destroy = nullptr;

  ~UserObject() override { destroy(data); }
};

}  // namespace cuwheel CUWHEEL_PRIVATE

inline void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  cuwheel::Condition::of(handle).value = value;
}

inline cudaError_t cudaUserObjectCreate(cudaUserObject_t* out, void* data, cudaHostFn_t destroy,
                                        unsigned count, unsigned flags) {
  if (const auto error =
          cuwheel::require(out && destroy && count && flags == cudaUserObjectNoDestructorSync))
    return error;
  auto* const object = new cuwheel::UserObject;
  object->data = data;
  object->destroy = destroy;
  object->retain(count - 1);
  return cuwheel::answer(out, object);
}
template <class T>
cudaError_t cudaUserObjectCreate(cudaUserObject_t* out, T* object, unsigned count, unsigned flags) {
  return cudaUserObjectCreate(
      out, object, [](void* data) { delete static_cast<T*>(data); }, count, flags);
}
inline cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count = 1) {
  if (object) static_cast<cuwheel::UserObject*>(object)->retain(count);
  return cuwheel::require(object && count);
}
inline cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count = 1) {
  if (const auto error = cuwheel::require(object && count)) return error;
  static_cast<cuwheel::UserObject*>(object)->release(count);
  return cudaSuccess;
}

inline cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                                  void* out) {
  if (device) return cuwheel::status(cudaErrorInvalidDevice);
  const bool is_peak =
      attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
  return cuwheel::answer(static_cast<uint64_t*>(out),
                         (is_peak ? cuwheel::graph_usage.peak : cuwheel::graph_usage.now).load());
}
inline cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                                  void* value) {
  if (device) return cuwheel::status(cudaErrorInvalidDevice);
  const bool is_peak =
      attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
  const bool resets = is_peak && value && !*static_cast<uint64_t*>(value);
  return cuwheel::answer(resets ? &cuwheel::graph_usage.peak : nullptr,
                         cuwheel::graph_usage.now.load());
}
inline cudaError_t cudaDeviceGraphMemTrim(int device) {
  return cuwheel::require(!device, cudaErrorInvalidDevice);
}
