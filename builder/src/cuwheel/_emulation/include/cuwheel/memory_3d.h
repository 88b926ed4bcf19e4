// Pitched memory in three dimensions, and copies of boxes of it or of CUDA arrays.
#pragma once

#include <initializer_list>

#include "textures/arrays.h"

struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};
struct cudaMemcpy3DPeerParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  int srcDevice;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  int dstDevice;
  cudaExtent extent;
};

inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* memory, size_t pitch, size_t width, size_t height) {
  return {memory, pitch, width, height};
}

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

inline bool is_empty(cudaExtent size) { return !size.width || !size.height || !size.depth; }

// The memory that one side of a copy covers.
struct Box {
  char* start;
  size_t pitch, slice;

  // The width and the first column count in an array's texels, even on the side that has none.
  cudaError_t find(cudaArray_const_t array, cudaPitchedPtr memory, cudaPos at, cudaExtent size,
                   size_t texel) {
    const auto fits = [](size_t first, size_t count, size_t room) {
      return first <= room && count <= room - first;
    };
    at.x *= texel;
    bool inside;
    if (array) {
      const Image& image = array->image;
      *this = {image.data, image.pitch, image.slice};
      inside = size_t(image.texel) == texel && fits(at.x, size.width * texel, pitch) &&
               fits(at.y, size.height, image.size[1]) && fits(at.z, size.depth, image.size[2]);
    } else {
      const bool slices = size.depth > 1, rows = slices || size.height > 1;
      if ((rows && size.width > memory.pitch) || (slices && size.height > memory.ysize)) {
        return status(cudaErrorInvalidPitchValue);
      }
      if (!memory.pitch) memory.pitch = at.x + size.width * texel;
      if (!memory.ysize) memory.ysize = at.y + size.height;
      *this = {static_cast<char*>(memory.ptr), memory.pitch, memory.pitch * memory.ysize};
      inside = fits(at.x, size.width * texel, pitch) && fits(at.y, size.height, memory.ysize);
    }
    if (const auto error = require(start && inside)) return error;
    const size_t skipped = at.z * slice + at.y * pitch + at.x;
    const size_t bytes = (size.depth - 1) * slice + (size.height - 1) * pitch + size.width * texel;
    const bool held = Heap::get().holds(start, skipped + bytes);
    start += skipped;
    return require(held);
  }
};

inline cudaError_t copy_box(Box to, Box from, cudaExtent size, cudaStream_t stream) {
  return submit(stream, [=] {
    for (size_t z = 0; z < size.depth; ++z) {
      cudaMemcpy2D(to.start + z * to.slice, to.pitch, from.start + z * from.slice, from.pitch,
                   size.width, size.height, cudaMemcpyDefault);
    }
  });
}

inline cudaError_t fill_box(Box box, int value, cudaExtent size, cudaStream_t stream) {
  return submit(stream, [=] {
    for (size_t z = 0; z < size.depth; ++z) {
      cudaMemset2D(box.start + z * box.slice, box.pitch, value, size.width, size.height);
    }
  });
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaMalloc3D(cudaPitchedPtr* out, cudaExtent size) {
  if (const auto error = cuwheel::answer(out, cudaPitchedPtr{nullptr, 0, size.width, size.height}))
    return error;
  size_t rows;
  const bool huge = __builtin_mul_overflow(size.height, size.depth, &rows);
  return cudaMallocPitch(&out->ptr, &out->pitch, size.width, huge ? SIZE_MAX : rows);
}

inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream = nullptr) {
  if (const auto error = cuwheel::require(copy)) return error;
  const cudaExtent size = copy->extent;
  if (cuwheel::tex::is_empty(size)) return cudaSuccess;
  if (unsigned(copy->kind) > cudaMemcpyDefault) {
    return cuwheel::status(cudaErrorInvalidMemcpyDirection);
  }
  if (!copy->srcArray == !copy->srcPtr.ptr || !copy->dstArray == !copy->dstPtr.ptr) {
    return cuwheel::status(cudaErrorInvalidValue);
  }
  size_t texel = 1;
  for (const cudaArray_const_t array : {copy->srcArray, copy->dstArray}) {
    if (!array) continue;
    if (const auto error = cuwheel::require_handle(cuwheel::tex::is_alive(array))) return error;
    texel = array->image.texel;
  }
  cuwheel::tex::Box from{}, to{};
  cudaError_t error = from.find(copy->srcArray, copy->srcPtr, copy->srcPos, size, texel);
  if (error || (error = to.find(copy->dstArray, copy->dstPtr, copy->dstPos, size, texel))) {
    return error;
  }
  return cuwheel::tex::copy_box(to, from, {size.width * texel, size.height, size.depth}, stream);
}
inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return cudaMemcpy3DAsync(copy); }

inline cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* peer,
                                         cudaStream_t stream = nullptr) {
  if (const auto error = cuwheel::require(peer)) return error;
  if (peer->srcDevice || peer->dstDevice) return cuwheel::status(cudaErrorInvalidDevice);
  const cudaMemcpy3DParms copy{peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
                               peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDefault};
  return cudaMemcpy3DAsync(&copy, stream);
}
inline cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* peer) {
  return cudaMemcpy3DPeerAsync(peer);
}

inline cudaError_t cudaMemset3DAsync(cudaPitchedPtr memory, int value, cudaExtent size,
                                     cudaStream_t stream = nullptr) {
  if (cuwheel::tex::is_empty(size)) return cuwheel::status();
  cuwheel::tex::Box box{};
  if (size.height > memory.ysize || box.find(nullptr, memory, {}, size, 1))
    return cuwheel::status(cudaErrorInvalidValue);
  return cuwheel::tex::fill_box(box, value, size, stream);
}
inline cudaError_t cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent size) {
  return cudaMemset3DAsync(memory, value, size);
}
