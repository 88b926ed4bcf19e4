// CUDA arrays, which here are plain rows of texels, and their chains of mipmap levels.
#pragma once

#include "channels.h"
#include "handles.h"

struct cudaExtent {
  size_t width, height, depth;
};

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

constexpr unsigned kMaxLevels = 16;

// Layers and the faces of a cubemap lie along the third axis. An axis that is not used has size 1.
// It is not hidden, as that would hide cudaArray and every type of a project that points to one.
struct __attribute__((visibility("default"))) Image {
  char* data;
  int size[3], texel;
  size_t pitch, slice;

  char* at(int x, int y, int z) const { return data + z * slice + y * pitch + size_t(x) * texel; }
};

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

struct cudaArray {
  static constexpr auto kTag = cuwheel::tex::Tag::kArray;
  cuwheel::tex::Tag tag;
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  bool is_level;
  cuwheel::tex::Image image;
};

struct cudaMipmappedArray {
  static constexpr auto kTag = cuwheel::tex::Tag::kMipmap;
  cuwheel::tex::Tag tag;
  unsigned count;
  cudaArray* levels[cuwheel::tex::kMaxLevels];
};

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

inline bool is_volume(cudaExtent size, unsigned flags) {
  return size.depth && !(flags & (cudaArrayLayered | cudaArrayCubemap));
}

inline bool is_valid(cudaExtent size, unsigned flags, bool mipmapped) {
  const cudaDeviceProp device = properties();
  const auto within = [&](int width, int height, int depth) {
    return size.width <= size_t(width) && size.height <= size_t(height) &&
           size.depth <= size_t(depth);
  };
  const auto plane = [&](const int* most) { return size.height && within(most[0], most[1], 0); };
  const auto box = [&](const int* most) { return within(most[0], most[1], most[2]); };
  const bool layered = flags & cudaArrayLayered, surface = flags & cudaArraySurfaceLoadStore;
  if (!size.width || flags >= 2 * cudaArrayTextureGather) return false;
  if (flags & cudaArrayTextureGather) {
    return !(flags & (cudaArrayLayered | cudaArrayCubemap)) && plane(device.maxTexture2DGather);
  }
  if (flags & cudaArrayCubemap) {
    const int* most = device.maxTextureCubemapLayered;
    return size.width == size.height && size.depth && size.depth % 6 == 0 &&
           within(most[0], most[0], layered ? most[1] : 6);
  }
  if (layered) return size.depth && box(device.maxTexture2DLayered);
  if (size.depth) {
    return size.height && (box(device.maxTexture3D) || (!surface && box(device.maxTexture3DAlt)));
  }
  if (size.height) return plane(mipmapped ? device.maxTexture2DMipmap : device.maxTexture2D);
  if (mipmapped) return within(device.maxTexture1DMipmap, 0, 0);
  return within(surface ? device.maxSurface1D : device.maxTexture1D, 0, 0);
}

inline cudaError_t allocate_array(cudaArray** out, const cudaChannelFormatDesc* format,
                                  cudaExtent size, unsigned flags, bool is_level) {
  if (const auto error = require(out && format)) return error;
  *out = nullptr;
  if (const auto error = require(is_valid(size, flags, is_level))) return error;
  if (!is_valid(*format)) return status(cudaErrorInvalidChannelDescriptor);
  const int rows = size.height ? int(size.height) : 1, slices = size.depth ? int(size.depth) : 1;
  const int texel = texel_bytes(*format);
  const size_t pitch = size.width * texel;
  Image image{nullptr, {int(size.width), rows, slices}, texel, pitch, pitch * rows};
  if (const auto error = cudaMalloc(&image.data, image.slice * slices)) return error;
  const auto error = create(out, cudaArray{Tag::kArray, *format, size, flags, is_level, image});
  if (error) cudaFree(image.data);
  return error;
}

inline cudaError_t release_array(cudaArray* array) {
  cudaFree(array->image.data);
  return cudaFree(array);
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaMalloc3DArray(cudaArray_t* out, const cudaChannelFormatDesc* format,
                                     cudaExtent size, unsigned flags = 0) {
  return cuwheel::tex::allocate_array(out, format, size, flags, false);
}
inline cudaError_t cudaMallocArray(cudaArray_t* out, const cudaChannelFormatDesc* format,
                                   size_t width, size_t height = 0, unsigned flags = 0) {
  return cudaMalloc3DArray(out, format, {width, height, 0}, flags);
}
inline cudaError_t cudaFreeArray(cudaArray_t array) {
  if (!array) return cuwheel::status();
  if (const auto error = cuwheel::require_handle(cuwheel::tex::is_alive(array))) return error;
  return array->is_level ? cuwheel::status() : cuwheel::tex::release_array(array);
}

inline cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* size,
                                    unsigned* flags, cudaArray_const_t array) {
  if (const auto error = cuwheel::require_handle(cuwheel::tex::is_alive(array))) return error;
  if (format) *format = array->format;
  if (size) *size = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}
inline cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* out, cudaArray_const_t array) {
  if (const auto error = cuwheel::require(out)) return error;
  return cudaArrayGetInfo(out, nullptr, nullptr, array);
}

inline cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* out,
                                            const cudaChannelFormatDesc* format, cudaExtent size,
                                            unsigned levels, unsigned flags = 0) {
  if (const auto error = cuwheel::answer(out, nullptr)) return error;
  const auto halve = [](size_t& length) { return length > 1 && (length /= 2); };
  cudaMipmappedArray chain{cuwheel::tex::Tag::kMipmap, 0, {}};
  cudaError_t error;
  while (!(error = cuwheel::tex::allocate_array(chain.levels + chain.count, format, size, flags,
                                                true))) {
    const bool wide = halve(size.width), high = halve(size.height);
    const bool deep = cuwheel::tex::is_volume(size, flags) && halve(size.depth);
    if (++chain.count >= levels || !(wide || high || deep)) break;
  }
  if (!error) error = cuwheel::tex::create(out, chain);
  while (error && chain.count) cuwheel::tex::release_array(chain.levels[--chain.count]);
  return error;
}
inline cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* out, cudaMipmappedArray_const_t chain,
                                              unsigned level) {
  if (const auto error = cuwheel::require_handle(cuwheel::tex::is_alive(chain))) return error;
  if (const auto error = cuwheel::require(level < chain->count)) return error;
  return cuwheel::answer(out, chain->levels[level]);
}
inline cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t chain) {
  if (!chain) return cuwheel::status();
  if (const auto error = cuwheel::require_handle(cuwheel::tex::is_alive(chain))) return error;
  for (unsigned level = 0; level < chain->count; ++level) {
    cuwheel::tex::release_array(chain->levels[level]);
  }
  return cudaFree(chain);
}
