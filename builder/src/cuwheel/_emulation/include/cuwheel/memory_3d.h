// Pitched memory in three dimensions. CUDA arrays, which serve textures, are not emulated.
#pragma once

#include "memory.h"

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  struct cudaArray* srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  struct cudaArray* dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* memory, size_t pitch, size_t width, size_t height) {
  return {memory, pitch, width, height};
}

namespace cuwheel CUWHEEL_PRIVATE {

inline char* slice(cudaPitchedPtr memory, cudaPos at, size_t z) {
  return static_cast<char*>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaMalloc3D(cudaPitchedPtr* out, cudaExtent size) {
  if (const auto error = cuwheel::answer(out, cudaPitchedPtr{nullptr, 0, size.width, size.height}))
    return error;
  size_t rows;
  const bool huge = __builtin_mul_overflow(size.height, size.depth, &rows);
  return cudaMallocPitch(&out->ptr, &out->pitch, size.width, huge ? SIZE_MAX : rows);
}

inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  cudaError_t error = cuwheel::require(copy && copy->srcPtr.ptr && copy->dstPtr.ptr);
  for (size_t z = 0; !error && z < copy->extent.depth; ++z) {
    error = cudaMemcpy2D(cuwheel::slice(copy->dstPtr, copy->dstPos, z), copy->dstPtr.pitch,
                         cuwheel::slice(copy->srcPtr, copy->srcPos, z), copy->srcPtr.pitch,
                         copy->extent.width, copy->extent.height, copy->kind);
  }
  return error;
}
inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t = nullptr) {
  return cudaMemcpy3D(copy);
}

inline cudaError_t cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent size) {
  cudaError_t error = cuwheel::status();
  for (size_t z = 0; !error && z < size.depth; ++z) {
    error =
        cudaMemset2D(cuwheel::slice(memory, {}, z), memory.pitch, value, size.width, size.height);
  }
  return error;
}
inline cudaError_t cudaMemset3DAsync(cudaPitchedPtr memory, int value, cudaExtent size,
                                     cudaStream_t = nullptr) {
  return cudaMemset3D(memory, value, size);
}
