// Surface objects, through which kernels read and write the bytes of a CUDA array.
#pragma once

#include "../synchronise.h"
#include "arrays.h"
#include "axis.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

struct Surface {
  static constexpr auto kTag = Tag::kSurface;
  Tag tag;
  Image image;
  cudaResourceDesc resource;
};

// The GPU takes a layer's number as 16 bits without a sign.
constexpr int surface_layer(int layer) { return layer & 0xffff; }

// For an access that is misaligned or out of range. Null if it is to be dropped.
CUWHEEL_OUTLINE inline char* stray_place(const Image& image, int bytes, int x, int y, int z,
                                         cudaSurfaceBoundaryMode mode, Site site) {
  if (x % bytes) {
    running->fail(cudaErrorMisalignedAddress, site,
                  "a surface's x counts in bytes, and %d is not a multiple of %d", x, bytes);
  }
  if (mode == cudaBoundaryModeTrap) {
    running->fail(cudaErrorIllegalAddress, site,
                  "(%d, %d, %d) is outside a surface of %zu bytes x %d x %d", x, y, z, image.pitch,
                  image.size[1], image.size[2]);
  }
  const int last = (int(image.pitch) & -bytes) - bytes;
  if (mode == cudaBoundaryModeZero || last < 0) return nullptr;
  return image.at(0, between(y, 0, image.size[1] - 1), between(z, 0, image.size[2] - 1)) +
         between(x, 0, last);
}

// `x` counts in bytes.
template <class T>
inline char* surface_place(cudaSurfaceObject_t object, int x, int y, int z,
                           cudaSurfaceBoundaryMode mode, Site site) {
  static_assert(
      kTexel<T> ||
          kAmong<T, long long, unsigned long long, longlong1, ulonglong1, longlong2, ulonglong2>,
      "a surface holds floats or integers, or vectors of them of up to 16 bytes");
  const Image& image = in_kernel<Surface>(object, site).image;
  const bool inside = unsigned(x) + sizeof(T) <= image.pitch &&
                      unsigned(y) < unsigned(image.size[1]) &&
                      unsigned(z) < unsigned(image.size[2]);
  if (__builtin_expect(inside && x % sizeof(T) == 0, 1)) return image.at(0, y, z) + x;
  return stray_place(image, sizeof(T), x, y, z, mode, site);
}

template <class T>
CUWHEEL_INLINE T surface_value(const char* place) {
  T value{};
  if (place) memcpy(&value, place, sizeof value);
  return value;
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* out,
                                           const cudaResourceDesc* resource) {
  const bool valid = out && resource && resource->resType == cudaResourceTypeArray;
  if (const auto error = cuwheel::require(valid)) return error;
  const cudaArray_const_t array = resource->res.array.array;
  if (const auto error = cuwheel::require_handle(cuwheel::tex::is_alive(array))) return error;
  return cuwheel::tex::create_handle(
      out, cuwheel::tex::Surface{cuwheel::tex::Tag::kSurface, array->image, *resource});
}
inline cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cuwheel::tex::destroy_handle<cuwheel::tex::Surface>(surface);
}
inline cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* out,
                                                    cudaSurfaceObject_t surface) {
  return cuwheel::tex::describe_handle(out, surface, &cuwheel::tex::Surface::resource);
}

#define CUWHEEL_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap, CUWHEEL_SITE
#define CUWHEEL_SURFACE(name, row, slice, ...)                                             \
  template <class T>                                                                       \
  CUWHEEL_INLINE T name##read(cudaSurfaceObject_t object, __VA_ARGS__, CUWHEEL_BOUNDARY) { \
    return cuwheel::tex::surface_value<T>(                                                 \
        cuwheel::tex::surface_place<T>(object, x, row, slice, mode, site));                \
  }                                                                                        \
  template <class T>                                                                       \
  CUWHEEL_INLINE void name##read(T* out, cudaSurfaceObject_t object, __VA_ARGS__,          \
                                 CUWHEEL_BOUNDARY) {                                       \
    *out = cuwheel::tex::surface_value<T>(                                                 \
        cuwheel::tex::surface_place<T>(object, x, row, slice, mode, site));                \
  }                                                                                        \
  template <class T>                                                                       \
  CUWHEEL_INLINE void name##write(T value, cudaSurfaceObject_t object, __VA_ARGS__,        \
                                  CUWHEEL_BOUNDARY) {                                      \
    char* place = cuwheel::tex::surface_place<T>(object, x, row, slice, mode, site);       \
    if (place) memcpy(place, &value, sizeof value);                                        \
  }
CUWHEEL_SURFACE(surf1D, 0, 0, int x)
CUWHEEL_SURFACE(surf2D, y, 0, int x, int y)
CUWHEEL_SURFACE(surf3D, y, z, int x, int y, int z)
CUWHEEL_SURFACE(surf1DLayered, 0, cuwheel::tex::surface_layer(layer), int x, int layer)
CUWHEEL_SURFACE(surf2DLayered, y, cuwheel::tex::surface_layer(layer), int x, int y, int layer)
CUWHEEL_SURFACE(surfCubemap, y, cuwheel::tex::surface_layer(face), int x, int y, int face)
CUWHEEL_SURFACE(surfCubemapLayered, y, cuwheel::tex::surface_layer(face), int x, int y, int face)
#undef CUWHEEL_SURFACE
#undef CUWHEEL_BOUNDARY
