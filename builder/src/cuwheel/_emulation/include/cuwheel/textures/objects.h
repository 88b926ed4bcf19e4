// Texture objects: checking a description, and settling it into the form that a fetch reads.
#pragma once

#include "arrays.h"
#include "axis.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

// A fetch that is meant for another shape gives zeros. One row is a plane, and so is each layer.
enum class Shape : uint8_t { kEmpty, kBuffer, kRows, kPlanes, kVolume, kCubes };

struct Level : Image {
  Axis axes[3];
};

struct Texture {
  static constexpr auto kTag = Tag::kTexture;
  Tag tag;
  Shape shape;
  bool linear, blends_levels;
  bool direct;  // Whether a fetch leaves the filter out, which would flush subnormal numbers.
  Encoding encodings[4];
  int channels, level_count;
  int bias, lowest, highest;  // Levels of detail, in 256ths.
  alignas(16) char border[16];
  Level levels[kMaxLevels];
  cudaTextureDesc how;
  cudaResourceDesc resource;
  cudaResourceViewDesc view;
};

class TextureBuilder {
 public:
  Texture texture{};

  cudaError_t build(const cudaResourceDesc& resource, const cudaTextureDesc& how,
                    const cudaResourceViewDesc* view) {
    texture.tag = Tag::kTexture, texture.resource = resource, texture.how = how;
    if (const auto error = take(resource)) return error;
    if (const auto error = check(how)) return error;
    if (view && array_) {
      if (const auto error = narrow(texture.view = *view)) return error;
    }
    settle(how);
    // CUDA does not report the border colour back.
    memset(texture.how.borderColor, 0, sizeof how.borderColor);
    return cudaSuccess;
  }

 private:
  cudaError_t take(const cudaResourceDesc& resource) {
    const auto& of = resource.res;
    switch (resource.resType) {
      case cudaResourceTypeArray:
        if (const auto error = require_handle(is_alive(of.array.array))) return error;
        return take_levels(&of.array.array, 1);
      case cudaResourceTypeMipmappedArray:
        if (const auto error = require_handle(is_alive(of.mipmap.mipmap))) return error;
        return take_levels(of.mipmap.mipmap->levels, of.mipmap.mipmap->count);
      case cudaResourceTypeLinear: {
        if (const auto error = take_memory(of.linear.devPtr, of.linear.desc)) return error;
        const size_t width = of.linear.sizeInBytes / texel_bytes(format_);
        texture.shape = Shape::kBuffer;
        texture.levels[0].size[0] = int(width);
        return require(width <= limit(cudaDevAttrMaxTexture1DLinearWidth));
      }
      case cudaResourceTypePitch2D: {
        const auto& plane = of.pitch2D;
        if (const auto error = take_memory(plane.devPtr, plane.desc)) return error;
        texture.shape = plane.width && plane.height ? Shape::kPlanes : Shape::kEmpty;
        Image& image = texture.levels[0];
        image.size[0] = int(plane.width), image.size[1] = int(plane.height);
        image.pitch = plane.pitchInBytes;
        return require(plane.width <= limit(cudaDevAttrMaxTexture2DLinearWidth) &&
                       plane.height <= limit(cudaDevAttrMaxTexture2DLinearHeight) &&
                       image.pitch <= limit(cudaDevAttrMaxTexture2DLinearPitch) &&
                       image.pitch % limit(cudaDevAttrTexturePitchAlignment) == 0);
      }
    }
    return status(cudaErrorInvalidValue);
  }

  cudaError_t take_levels(cudaArray* const* levels, unsigned count) {
    array_ = levels[0], format_ = array_->format;
    texture.level_count = int(count);
    for (unsigned i = 0; i < count; ++i) texture.levels[i] = {levels[i]->image, {}};
    const cudaExtent size = array_->extent;
    texture.shape = array_->flags & cudaArrayCubemap ? Shape::kCubes
                    : is_volume(size, array_->flags) ? Shape::kVolume
                    : size.depth && !size.height     ? Shape::kRows
                                                     : Shape::kPlanes;
    return cudaSuccess;
  }

  cudaError_t take_memory(void* memory, cudaChannelFormatDesc format) {
    if (!is_valid(format_ = format)) return status(cudaErrorInvalidChannelDescriptor);
    texture.level_count = 1;
    texture.levels[0] = {{static_cast<char*>(memory), {1, 1, 1}, texel_bytes(format), 0, 0}, {}};
    // Thrust's memory, which is not in the table, would be aligned on a GPU.
    const size_t offset = reinterpret_cast<uintptr_t>(memory) % limit(cudaDevAttrTextureAlignment);
    return require(memory && (!offset || !Heap::get().find(memory).owned));
  }

  cudaError_t check(const cudaTextureDesc& how) const {
    const bool integer = format_.f != cudaChannelFormatKindFloat;
    const bool fraction = how.readMode == cudaReadModeNormalizedFloat;
    const bool can_be_fraction = integer && format_.x < 32;
    if (integer && how.filterMode == cudaFilterModeLinear && !(fraction && can_be_fraction)) {
      return status(cudaErrorInvalidFilterSetting);
    }
    if (fraction && !can_be_fraction) return status(cudaErrorInvalidNormSetting);
    bool known = unsigned(how.filterMode) <= 1 && unsigned(how.mipmapFilterMode) <= 1;
    for (const auto mode : how.addressMode) known &= unsigned(mode) <= cudaAddressModeBorder;
    return require(known && (!how.seamlessCubemap || texture.shape == Shape::kCubes));
  }

  // A view chooses levels and layers, and another format of the same size.
  cudaError_t narrow(const cudaResourceViewDesc& view) {
    const unsigned number = view.format - 1u, group = number / 3;
    if (number >= cudaResViewFormatFloat4) return status(cudaErrorInvalidValue);
    format_ = group < 6
                  ? format_of(1 << number % 3, 8 << group / 2, cudaChannelFormatKind(~group & 1))
                  : format_of(1 << number % 3, 16 << group % 2, cudaChannelFormatKindFloat);
    const cudaExtent size = array_->extent;
    const bool layered = array_->flags & cudaArrayLayered;
    const bool cubes = layered && texture.shape == Shape::kCubes;
    const bool valid = texel_bytes(format_) == array_->image.texel && view.width == size.width &&
                       view.height == size.height && view.depth == size.depth &&
                       view.firstMipmapLevel <= view.lastMipmapLevel &&
                       view.lastMipmapLevel < unsigned(texture.level_count) &&
                       view.firstLayer <= view.lastLayer &&
                       (cubes || view.lastLayer <= (layered ? size.depth : 0));
    if (const auto error = require(valid)) return error;
    if (cubes && (view.firstLayer || view.lastLayer < size.depth - 1)) {
      return status(cudaErrorNotSupported);
    }
    texture.level_count = int(view.lastMipmapLevel - view.firstMipmapLevel + 1);
    for (int i = 0; i < texture.level_count; ++i) {
      Image& image = texture.levels[i] = texture.levels[i + view.firstMipmapLevel];
      if (!layered || cubes) continue;
      // CUDA accepts one layer more than there is.
      const int first = view.firstLayer, end = view.lastLayer + 1;
      image.data = image.at(0, 0, first);
      image.size[2] = between(end, 0, image.size[2]) - first;
      if (!image.size[2]) texture.shape = Shape::kEmpty;
    }
    return cudaSuccess;
  }

  void settle(const cudaTextureDesc& how) {
    texture.channels = channel_count(format_);
    for (int channel = 0, bytes = format_.x / 8; channel < texture.channels; ++channel) {
      const Encoding encoding = texture.encodings[channel] = encoding_of(format_, how, channel);
      const uint32_t value = encode_border(encoding, how.borderColor[channel]);
      memcpy(texture.border + channel * bytes, &value, bytes);
    }
    const bool mipmapped = texture.resource.resType == cudaResourceTypeMipmappedArray;
    texture.linear = how.filterMode == cudaFilterModeLinear;
    texture.blends_levels = mipmapped && how.mipmapFilterMode == cudaFilterModeLinear;
    texture.direct = texture.encodings[0] < Encoding::kUnorm16 ||
                     !(texture.linear || texture.blends_levels || how.maxAnisotropy > 1);
    const bool cubes = texture.shape == Shape::kCubes;
    const bool normalised = how.normalizedCoords || mipmapped || cubes;
    for (Level& level : texture.levels) {
      for (int i = 0; i < 3; ++i) {
        const cudaTextureAddressMode mode = how.addressMode[i];
        const bool kept = how.normalizedCoords || cubes || mode == cudaAddressModeBorder;
        level.axes[i] = {kept ? mode : cudaAddressModeClamp,
                         normalised ? precision(level.size, mipmapped) : 0};
      }
    }
    const int64_t last = (texture.level_count - 1) * kWhole;
    texture.bias = int(fixed_level(fmaxf(fminf(how.mipmapLevelBias, 15), -15)));
    texture.lowest = int(between<int64_t>(fixed_level(how.minMipmapLevelClamp), 0, last));
    texture.highest =
        int(between<int64_t>(fixed_level(how.maxMipmapLevelClamp), texture.lowest, last));
  }

  // Larger levels get more bits of a normalised coordinate.
  int precision(const int* size, bool mipmapped) const {
    const int side = size[0] > size[1] ? size[0] : size[1];
    const int depth = texture.shape == Shape::kVolume ? size[2] : 1;
    const bool plain = !mipmapped && !(array_ && array_->extent.depth);
    if (side > (plain ? 65536 : 16384) || depth > 16384) return 23;
    // The step in depth was measured to lie between 2251 and 2301.
    return side > 8192 || depth > 2275 ? 22 : 21;
  }

  static size_t limit(cudaDeviceAttr which) { return size_t(attribute(which)); }

  const cudaArray* array_ = nullptr;
  cudaChannelFormatDesc format_{};
};

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t* out,
                                           const cudaResourceDesc* resource,
                                           const cudaTextureDesc* how,
                                           const cudaResourceViewDesc* view) {
  if (const auto error = cuwheel::require(out && resource)) return error;
  if (const auto error = cuwheel::require_handle(how)) return error;
  cuwheel::tex::TextureBuilder builder;
  if (const auto error = builder.build(*resource, *how, view)) return error;
  return cuwheel::tex::create_handle(out, builder.texture);
}
inline cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return cuwheel::tex::destroy_handle<cuwheel::tex::Texture>(texture);
}
inline cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* out,
                                                    cudaTextureObject_t texture) {
  return cuwheel::tex::describe_handle(out, texture, &cuwheel::tex::Texture::resource);
}
inline cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* out,
                                                   cudaTextureObject_t texture) {
  return cuwheel::tex::describe_handle(out, texture, &cuwheel::tex::Texture::how);
}
inline cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* out,
                                                        cudaTextureObject_t texture) {
  return cuwheel::tex::describe_handle(out, texture, &cuwheel::tex::Texture::view);
}
inline cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* out,
                                                        const cudaChannelFormatDesc* format,
                                                        int device) {
  if (device) return cuwheel::status(cudaErrorInvalidDevice);
  if (const auto error = cuwheel::require(format)) return error;
  if (!cuwheel::tex::is_valid(*format)) return cuwheel::status(cudaErrorInvalidChannelDescriptor);
  return cuwheel::answer(out, size_t(cuwheel::attribute(cudaDevAttrMaxTexture1DLinearWidth)));
}
