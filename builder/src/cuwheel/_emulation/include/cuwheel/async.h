// Copies, fills, allocations and host functions on a stream. A capture makes nodes of them.
#pragma once

#include "graphs/types.h"

inline cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream = nullptr) {
  if (!width || !height)
    return cuwheel::require(unsigned(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (auto* capture = cuwheel::recorder(stream)) {
    auto node = cuwheel::copy_node(to, to_pitch, from, from_pitch, width, height, kind);
    return cuwheel::status(capture->add(stream, node));
  }
  return cuwheel::submit(
      stream, [=] { return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind); });
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream = nullptr) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
inline cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                       size_t bytes, cudaStream_t stream = nullptr) {
  if (to_device || from_device) return cuwheel::status(cudaErrorInvalidDevice);
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

inline cudaError_t cudaMemset2DAsync(void* memory, size_t pitch, int value, size_t width,
                                     size_t height, cudaStream_t stream = nullptr) {
  if (!width || !height) return cuwheel::status();
  if (auto* capture = cuwheel::recorder(stream)) {
    auto node = cuwheel::blank_node(cudaGraphNodeTypeMemset);
    node.memset = {memory, pitch, value & 0xffu, 1, width, height};
    return cuwheel::status(capture->add(stream, node));
  }
  return cuwheel::submit(stream, [=] { return cudaMemset2D(memory, pitch, value, width, height); });
}
inline cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes,
                                   cudaStream_t stream = nullptr) {
  return cudaMemset2DAsync(memory, bytes, value, bytes, 1, stream);
}

inline cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  if (const auto error = cuwheel::require(function)) return error;
  if (auto* capture = cuwheel::recorder(stream)) {
    auto node = cuwheel::blank_node(cudaGraphNodeTypeHost);
    node.host = {function, data};
    return cuwheel::status(capture->add(stream, node));
  }
  function(data);
  return cudaSuccess;
}

template <class T>
cudaError_t cudaMallocFromPoolAsync(T** out, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  if (const auto error = cuwheel::require(out && pool)) return error;
  if (auto* capture = cuwheel::recorder(stream); capture && bytes) {
    auto node = cuwheel::blank_node(cudaGraphNodeTypeMemAlloc);
    node.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    node.alloc.poolProps.location = {cudaMemLocationTypeDevice, 0};
    node.alloc.bytesize = bytes;
    if (const auto error = cuwheel::status(capture->add(stream, node))) return error;
    return cuwheel::answer(out, static_cast<T*>(node.alloc.dptr));
  }
  return cuwheel::Heap::get().allocate(out, bytes, cudaMemoryTypeDevice, &pool->usage);
}
template <class T>
cudaError_t cudaMallocAsync(T** out, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(out, bytes, pool, stream);
}
template <class T>
cudaError_t cudaMallocAsync(T** out, size_t bytes, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(out, bytes, cuwheel::current_pool, stream);
}
inline cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  if (auto* capture = cuwheel::recorder(stream); capture && memory) {
    auto node = cuwheel::blank_node(cudaGraphNodeTypeMemFree);
    node.free = {memory};
    return cuwheel::status(capture->add(stream, node));
  }
  return cuwheel::free_on_device(memory);
}
