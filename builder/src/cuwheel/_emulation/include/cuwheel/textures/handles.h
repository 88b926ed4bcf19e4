// The objects behind the handles of arrays, textures and surfaces.
//
// Kernels read them, so they are device memory. The heap's table then also tells which are alive.
#pragma once

#include "../memory.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

// The first member of each. The values are unlikely in other data.
enum class Tag : uint32_t { kArray = 0x7e8c5a01, kMipmap, kTexture, kSurface };

template <class Object>
cudaError_t create(Object** out, const Object& value) {
  if (const auto error = cudaMalloc(out, sizeof value)) return error;
  return cudaMemcpy(*out, &value, sizeof value, cudaMemcpyHostToDevice);
}

template <class Object>
bool is_alive(const Object* object) {
  const Allocation found = Heap::get().find(object);
  return found.start == reinterpret_cast<uintptr_t>(object) && found.bytes == sizeof(Object) &&
         object->tag == Object::kTag;
}

template <class Object>
Object* behind(unsigned long long handle) {
  return reinterpret_cast<Object*>(uintptr_t(handle));
}

template <class Object>
cudaError_t create_handle(unsigned long long* out, const Object& value) {
  const Working unseen_by_captures;
  Object* object = nullptr;
  if (const auto error = create(&object, value)) return error;
  return answer(out, reinterpret_cast<uintptr_t>(object));
}

// CUDA accepts a handle that has been destroyed already.
template <class Object>
cudaError_t destroy_handle(unsigned long long handle) {
  const Working unseen_by_captures;
  Object* object = behind<Object>(handle);
  return is_alive(object) ? cudaFree(object) : status();
}

template <class Object, class Description>
cudaError_t describe_handle(Description* out, unsigned long long handle,
                            Description Object::* member) {
  if (const auto error = require(is_alive(behind<Object>(handle)))) return error;
  return answer(out, behind<Object>(handle)->*member);
}

template <class Object>
CUWHEEL_INLINE const Object& in_kernel(unsigned long long handle, Site site) {
  if (__builtin_expect(!handle, 0)) {
    running->fail(cudaErrorIllegalAddress, site,
                  "the texture or surface object is 0: check the call that should have created it");
  }
  return *behind<Object>(handle);
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE
