// The functions with which kernels read textures.
#pragma once

#include "../synchronise.h"
#include "cubemaps.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

template <class T>
CUWHEEL_INLINE T as_type(Texel texel) {
  static_assert(kTexel<T>, "a texture gives 1, 2 or 4 floats, or integers of up to 32 bits");
  Channel<T> parts[kChannels<T>];
  for (int i = 0; i < kChannels<T>; ++i) parts[i] = load_as<Channel<T>>(texel.channel + i);
  return load_as<T>(parts);
}

template <int Count>
CUWHEEL_INLINE Texel element(const Texture& texture, int index) {
  const Image& image = texture.levels[0];
  const bool suits = texture.shape == Shape::kBuffer || texture.shape == Shape::kRows;
  if (!suits || unsigned(index) >= unsigned(image.size[0])) return {};
  return unfiltered<Count>(texture, image.at(index, 0, 0));
}

template <int Count, class Place>
Texel sample_lod(const Texture& texture, Place place, float level, Site site) {
  return sample_level<Count>(texture, place, fixed_level(level) + texture.bias, site);
}

inline float2 as_step(float along) { return {along, 0}; }
inline float2 as_step(float2 step) { return step; }

template <int Count, class Place, class Step>
Texel sample_gradients(const Texture& texture, Place place, Step dx, Step dy, Site site) {
  if (texture.how.maxAnisotropy > 1) {
    running->fail(cudaErrorNotSupported, site,
                  "anisotropic filtering is not emulated: set the texture's maxAnisotropy to 1");
  }
  return sample_level<Count>(
      texture, place, level_of_gradients(texture, as_step(dx), as_step(dy)) + texture.bias, site);
}

inline Point<Shape::kRows> in_row(float x, int layer) { return {{x}, layer}; }
inline Point<Shape::kPlanes> in_plane(float x, float y, int layer) { return {{x, y}, layer}; }
inline Point<Shape::kVolume> in_volume(float x, float y, float z) { return {{x, y, z}, 0}; }

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_SPREAD(...) __VA_ARGS__

// Both forms of a fetch. Its body has `texture`, and `kCount` for the number of channels.
#define CUWHEEL_FETCH(name, parameters, ...)                                                   \
  template <class T>                                                                           \
  CUWHEEL_INLINE T name(cudaTextureObject_t object, CUWHEEL_SPREAD parameters, CUWHEEL_SITE) { \
    [[maybe_unused]] constexpr int kCount = cuwheel::tex::kChannels<T>;                        \
    const auto& texture = cuwheel::tex::in_kernel<cuwheel::tex::Texture>(object, site);        \
    return cuwheel::tex::as_type<T>(cuwheel::tex::__VA_ARGS__);                                \
  }                                                                                            \
  template <class T>                                                                           \
  CUWHEEL_INLINE void name(T* out, cudaTextureObject_t object, CUWHEEL_SPREAD parameters,      \
                           CUWHEEL_SITE) {                                                     \
    [[maybe_unused]] constexpr int kCount = cuwheel::tex::kChannels<T>;                        \
    const auto& texture = cuwheel::tex::in_kernel<cuwheel::tex::Texture>(object, site);        \
    *out = cuwheel::tex::as_type<T>(cuwheel::tex::__VA_ARGS__);                                \
  }
#define CUWHEEL_SAMPLE(name, parameters, place)                                       \
  CUWHEEL_FETCH(name, parameters, sample<kCount>(texture, cuwheel::tex::place, site)) \
  CUWHEEL_FETCH(name##Lod, (CUWHEEL_SPREAD parameters, float level),                  \
                sample_lod<kCount>(texture, cuwheel::tex::place, level, site))
#define CUWHEEL_GRADIENTS(name, parameters, place, Step)                   \
  CUWHEEL_SAMPLE(name, parameters, place)                                  \
  CUWHEEL_FETCH(name##Grad, (CUWHEEL_SPREAD parameters, Step dx, Step dy), \
                sample_gradients<kCount>(texture, cuwheel::tex::place, dx, dy, site))

CUWHEEL_FETCH(tex1Dfetch, (int x), element<kCount>(texture, x))
CUWHEEL_FETCH(tex2Dgather, (float x, float y, int channel = 0), gather(texture, x, y, channel))
// The GPU reads a row as a plane at y = 0, so a border colour there takes half of a filter's
// weight.
CUWHEEL_GRADIENTS(tex1D, (float x), in_plane(x, 0, 0), float)
CUWHEEL_GRADIENTS(tex2D, (float x, float y), in_plane(x, y, 0), float2)
CUWHEEL_GRADIENTS(tex1DLayered, (float x, int layer), in_row(x, layer), float)
CUWHEEL_GRADIENTS(tex2DLayered, (float x, float y, int layer), in_plane(x, y, layer), float2)
CUWHEEL_SAMPLE(tex3D, (float x, float y, float z), in_volume(x, y, z))
CUWHEEL_SAMPLE(texCubemap, (float x, float y, float z), CubePoint(x, y, z, 0))
CUWHEEL_SAMPLE(texCubemapLayered, (float x, float y, float z, int layer), CubePoint(x, y, z, layer))

#undef CUWHEEL_GRADIENTS
#undef CUWHEEL_SAMPLE
#undef CUWHEEL_FETCH
#undef CUWHEEL_SPREAD
