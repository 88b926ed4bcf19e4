// Channel descriptors, and the C++ types that they stand for.
#pragma once

#include <type_traits>

#include "../qualifiers.h"
#include "../vectors.h"
#include "types.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

template <class T, class = void>
struct Channels {
  using Scalar = T;
};
template <class T>
struct Channels<T, std::void_t<decltype(T::x)>> {
  using Scalar = decltype(T::x);
};
template <class T>
using Channel = typename Channels<T>::Scalar;
template <class T>
constexpr int kChannels = sizeof(T) / sizeof(Channel<T>);

template <class T, class... Listed>
constexpr bool kAmong = (std::is_same_v<T, Listed> || ...);

#define CUWHEEL_TEXELS(name) name##1, name##2, name##4
template <class T>
constexpr bool kTexel = kAmong<T, char, signed char, unsigned char, short, unsigned short, int,
                               unsigned, float, CUWHEEL_TEXELS(char), CUWHEEL_TEXELS(uchar),
                               CUWHEEL_TEXELS(short), CUWHEEL_TEXELS(ushort), CUWHEEL_TEXELS(int),
                               CUWHEEL_TEXELS(uint), CUWHEEL_TEXELS(float)>;
#undef CUWHEEL_TEXELS

constexpr cudaChannelFormatDesc format_of(int count, int bits, cudaChannelFormatKind kind) {
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

constexpr int channel_count(cudaChannelFormatDesc format) { return format.z ? 4 : 1 + !!format.y; }
constexpr int texel_bytes(cudaChannelFormatDesc format) {
  return channel_count(format) * format.x / 8;
}

constexpr bool is_valid(cudaChannelFormatDesc format) {
  const cudaChannelFormatDesc even = format_of(channel_count(format), format.x, format.f);
  return format.y == even.y && format.z == even.z && format.w == even.w &&
         unsigned(format.f) <= cudaChannelFormatKindFloat &&
         (format.x == 32 || format.x == 16 ||
          (format.x == 8 && format.f != cudaChannelFormatKindFloat));
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  if constexpr (cuwheel::tex::kTexel<T>) {
    using Scalar = cuwheel::tex::Channel<T>;
    return cuwheel::tex::format_of(cuwheel::tex::kChannels<T>, 8 * sizeof(Scalar),
                                   std::is_same_v<Scalar, float> ? cudaChannelFormatKindFloat
                                   : std::is_signed_v<Scalar>    ? cudaChannelFormatKindSigned
                                                                 : cudaChannelFormatKindUnsigned);
  } else {
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
  }
}

#define CUWHEEL_HALVES(name, count)                                        \
  inline cudaChannelFormatDesc cudaCreateChannelDesc##name() {             \
    return cuwheel::tex::format_of(count, 16, cudaChannelFormatKindFloat); \
  }
CUWHEEL_HALVES(Half, 1)
CUWHEEL_HALVES(Half1, 1)
CUWHEEL_HALVES(Half2, 2)
CUWHEEL_HALVES(Half4, 4)
#undef CUWHEEL_HALVES
