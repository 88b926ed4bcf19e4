// Copies to, from and between CUDA arrays, in one and two dimensions. Columns count in bytes.
#pragma once

#include "../async.h"
#include "arrays.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

enum class Side { kSource, kDestination };

// Finds the place at (x, y) in the first slice. The array must suit that side of the copy.
inline cudaError_t array_place(char*& out, cudaArray_const_t array, Side side, cudaMemcpyKind kind,
                               size_t x, size_t y) {
  const auto mixed = side == Side::kSource ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
  if (kind != mixed && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    return status(cudaErrorInvalidMemcpyDirection);
  }
  if (const auto error = require_handle(is_alive(array))) return error;
  const Image& image = array->image;
  if (const auto error = require(x < image.pitch && y < size_t(image.size[1]))) return error;
  out = image.at(0, int(y), 0) + x;
  return cudaSuccess;
}

inline cudaError_t array_rectangle(char*& out, cudaArray_const_t array, Side side,
                                   cudaMemcpyKind kind, size_t x, size_t y, size_t width,
                                   size_t height) {
  if (const auto error = array_place(out, array, side, kind, x, y)) return error;
  return require(width <= array->image.pitch - x && height <= array->image.size[1] - y);
}

// A run of bytes goes on from the end of one row to the start of the next.
inline cudaError_t array_run(char*& out, cudaArray_const_t array, Side side, cudaMemcpyKind kind,
                             size_t x, size_t y, size_t bytes) {
  if (const auto error = array_place(out, array, side, kind, x, y)) return error;
  return require(bytes <= size_t(array->image.at(0, 0, 1) - out));
}

// A single row may have a pitch of 0.
inline cudaError_t settle_pitch(size_t& pitch, size_t width, size_t height) {
  if (height == 1 && !pitch) pitch = width;
  return require(pitch >= width, height == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue);
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t array, size_t x, size_t y, const void* from,
                                            size_t pitch, size_t width, size_t height,
                                            cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
  if (!width || !height) return cuwheel::status();
  char* to = nullptr;
  cudaError_t error = cuwheel::tex::array_rectangle(to, array, cuwheel::tex::Side::kDestination,
                                                    kind, x, y, width, height);
  if (error || (error = cuwheel::tex::settle_pitch(pitch, width, height))) return error;
  return cudaMemcpy2DAsync(to, array->image.pitch, from, pitch, width, height, kind, stream);
}
inline cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void* from,
                                       size_t pitch, size_t width, size_t height,
                                       cudaMemcpyKind kind) {
  return cudaMemcpy2DToArrayAsync(array, x, y, from, pitch, width, height, kind);
}

inline cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t array,
                                              size_t x, size_t y, size_t width, size_t height,
                                              cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
  if (!width || !height) return cuwheel::status();
  char* from = nullptr;
  cudaError_t error = cuwheel::tex::array_rectangle(from, array, cuwheel::tex::Side::kSource, kind,
                                                    x, y, width, height);
  if (error || (error = cuwheel::tex::settle_pitch(pitch, width, height))) return error;
  return cudaMemcpy2DAsync(to, pitch, from, array->image.pitch, width, height, kind, stream);
}
inline cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t array, size_t x,
                                         size_t y, size_t width, size_t height,
                                         cudaMemcpyKind kind) {
  return cudaMemcpy2DFromArrayAsync(to, pitch, array, x, y, width, height, kind);
}

inline cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                            cudaArray_const_t array, size_t x, size_t y,
                                            size_t width, size_t height,
                                            cudaMemcpyKind kind = cudaMemcpyDeviceToDevice) {
  if (!width || !height) return cuwheel::status();
  char* from = nullptr;
  const auto error = cuwheel::tex::array_rectangle(from, array, cuwheel::tex::Side::kSource, kind,
                                                   x, y, width, height);
  if (error) return error;
  return cudaMemcpy2DToArray(to, to_x, to_y, from, array->image.pitch, width, height, kind);
}

inline cudaError_t cudaMemcpyToArrayAsync(cudaArray_t array, size_t x, size_t y, const void* from,
                                          size_t bytes, cudaMemcpyKind kind,
                                          cudaStream_t stream = nullptr) {
  if (!bytes) return cuwheel::status();
  char* to = nullptr;
  if (const auto error =
          cuwheel::tex::array_run(to, array, cuwheel::tex::Side::kDestination, kind, x, y, bytes))
    return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
inline cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t x, size_t y, const void* from,
                                     size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyToArrayAsync(array, x, y, from, bytes, kind);
}

inline cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t array, size_t x, size_t y,
                                            size_t bytes, cudaMemcpyKind kind,
                                            cudaStream_t stream = nullptr) {
  if (!bytes) return cuwheel::status();
  char* from = nullptr;
  if (const auto error =
          cuwheel::tex::array_run(from, array, cuwheel::tex::Side::kSource, kind, x, y, bytes))
    return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
inline cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t array, size_t x, size_t y,
                                       size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyFromArrayAsync(to, array, x, y, bytes, kind);
}

inline cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                          cudaArray_const_t array, size_t x, size_t y, size_t bytes,
                                          cudaMemcpyKind kind = cudaMemcpyDeviceToDevice) {
  if (!bytes) return cuwheel::status();
  char* from = nullptr;
  if (const auto error =
          cuwheel::tex::array_run(from, array, cuwheel::tex::Side::kSource, kind, x, y, bytes))
    return error;
  return cudaMemcpyToArray(to, to_x, to_y, from, bytes, kind);
}
