// Which texels a fetch reads from rows, planes and volumes, and with what weights.
#pragma once

#include <utility>

#include "objects.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

CUWHEEL_INLINE const char* texel_at(const Texture& texture, const Level& image, int x, int y,
                                    int z) {
  return (x | y | z) < 0 ? texture.border : image.at(x, y, z);
}

template <int Count>
CUWHEEL_INLINE Texel unfiltered(const Texture& texture, const char* texel) {
  Texel result{};
  for (int i = 0; i < Count && (!i || i < texture.channels); ++i) {
    const Encoding encoding = texture.encodings[i];
    const bool whole = encoding == Encoding::kFloat || encoding == Encoding::kInt32;
    result.channel[i] = whole ? load_as<uint32_t>(texel + 4 * i) : decode(encoding, texel, i);
  }
  return result;
}

CUWHEEL_INLINE Quad quad_at(const Texture& texture, const Level& image, Span x, Span y, int z,
                            int weight) {
  const auto at = [&](int i, int j) { return texel_at(texture, image, x.index[i], y.index[j], z); };
  Quad quad{{at(0, 0), x.fraction ? at(1, 0) : nullptr, y.fraction ? at(0, 1) : nullptr,
             x.fraction && y.fraction ? at(1, 1) : nullptr},
            {}};
  quad.weigh(weight, x.fraction, y.fraction);
  return quad;
}

// A layer that is negative counts as the last.
CUWHEEL_INLINE int layer_among(int layer, int count) {
  return unsigned(layer) < unsigned(count) ? layer : count - 1;
}

// A place in a texture of that shape. CubePoint has the same two functions.
template <Shape Form>
struct Point {
  static constexpr Shape kShape = Form;
  static constexpr int kAxes = Form == Shape::kRows ? 1 : Form == Shape::kPlanes ? 2 : 3;
  float coordinates[3];
  int layer;

  CUWHEEL_INLINE const char* nearest(const Texture& texture, const Level& image) const {
    const auto along = [&](int i) __attribute__((always_inline)) {
      const Axis axis = image.axes[i];
      return axis.nearest(axis.position(coordinates[i], image.size[i]), image.size[i]);
    };
    return texel_at(texture, image, along(0), kAxes > 1 ? along(1) : 0,
                    kAxes > 2 ? along(2) : layer_among(layer, image.size[2]));
  }

  // Returns how many quads it has written, which share `weight`.
  CUWHEEL_INLINE int around(const Texture& texture, const Level& image, int weight,
                            Quad* out) const {
    const auto along = [&](int i) __attribute__((always_inline)) {
      const Axis axis = image.axes[i];
      return axis.span(axis.position(coordinates[i], image.size[i]), image.size[i]);
    };
    const Span x = along(0), y = kAxes > 1 ? along(1) : Span{};
    const Span z = kAxes > 2 ? along(2) : Span{{layer_among(layer, image.size[2])}, 0};
    const int front = share(weight, kWhole - z.fraction);
    int count = 0;
    if (front) out[count++] = quad_at(texture, image, x, y, z.index[0], front);
    if (kAxes > 2 && front < weight) {
      out[count++] = quad_at(texture, image, x, y, z.index[1], weight - front);
    }
    return count;
  }
};

// `level` is in 256ths.
template <int Count, class Place>
CUWHEEL_OUTLINE Texel filtered(const Texture& texture, Place place, int level) {
  Quad quads[4];
  int count = 0;
  const Level* image = texture.levels + (level >> 8);
  for (int left = kWhole, weight = kWhole - level % kWhole; left;
       weight = left -= weight, ++image) {
    if (texture.linear) {
      const int added = place.around(texture, *image, weight, quads + count);
      // The second level's are summed from back to front, which can change the last bit.
      if (count && added == 2) std::swap(quads[count], quads[count + 1]);
      count += added;
    } else {
      quads[count++] = {{place.nearest(texture, *image)}, {weight}};
    }
  }
  Texel result{};
  for (int i = 0; i < Count && i < texture.channels; ++i) {
    result.channel[i] = blend(texture.encodings[i], quads, count, i);
  }
  return result;
}

template <int Count, class Place>
CUWHEEL_OUTLINE Texel sample_level(const Texture& texture, Place place, int64_t wanted, Site site) {
  if (texture.shape != Place::kShape) return {};
  int level = int(between<int64_t>(wanted, texture.lowest, texture.highest));
  if (!texture.blends_levels) level = (level + kWhole / 2) & -kWhole;
  if (!texture.direct) return filtered<Count>(texture, place, level);
  if (level % kWhole) {
    running->fail(
        cudaErrorNotSupported, site,
        "levels of integers cannot be blended: set mipmapFilterMode to cudaFilterModePoint");
  }
  return unfiltered<Count>(texture, place.nearest(texture, texture.levels[level >> 8]));
}

// Image code often filters at the very centre of a texel, which leaves ordinary floats as they are.
template <int Count>
CUWHEEL_INLINE bool read_centre(const Texture& texture, Point<Shape::kPlanes> place, Texel& out) {
  const Level& image = texture.levels[0];
  if (texture.encodings[0] != Encoding::kFloat || image.axes[0].precision) return false;
  const auto centred = [](float at, int size) {
    return at > 0 && at < float(size) && float(int(at)) + 0.5f == at;
  };
  const float x = place.coordinates[0], y = place.coordinates[1];
  if (!centred(x, image.size[0]) || !centred(y, image.size[1])) return false;
  const char* texel = image.at(int(x), int(y), layer_among(place.layer, image.size[2]));
  out = unfiltered<Count>(texture, texel);
  for (int i = 0; i < Count; ++i) {
    const uint32_t size = out.channel[i] & 0x7fffffff;
    if (size - 0x00800000 >= 0x7f000000 && size) return false;
  }
  return true;
}

template <int Count, class Place>
CUWHEEL_INLINE Texel sample(const Texture& texture, Place place, Site site) {
  if (__builtin_expect(texture.shape != Place::kShape || texture.lowest, 0)) {
    return sample_level<Count>(texture, place, 0, site);
  }
  if (texture.direct) return unfiltered<Count>(texture, place.nearest(texture, texture.levels[0]));
  if constexpr (Place::kShape == Shape::kPlanes) {
    if (Texel texel; read_centre<Count>(texture, place, texel)) return texel;
  }
  return filtered<Count>(texture, place, 0);
}

// One channel of each of the four texels that the filter would read.
inline Texel gather(const Texture& texture, float x, float y, int channel) {
  if (texture.shape != Shape::kPlanes || unsigned(channel) >= unsigned(texture.channels)) return {};
  const Level& image = texture.levels[0];
  const auto along = [&](int i, float coordinate) {
    return image.axes[i].span(image.axes[i].position(coordinate, image.size[i]), image.size[i]);
  };
  const Span across = along(0, x), down = along(1, y);
  const auto at = [&](int i, int j) {
    const Quad quad{{texel_at(texture, image, across.index[i], down.index[j], 0)}, {kWhole}};
    const Encoding encoding = texture.encodings[channel];
    return encoding < Encoding::kUnorm16 ? decode(encoding, quad.texel[0], channel)
                                         : blend(encoding, &quad, 1, channel);
  };
  return {{at(0, 1), at(1, 1), at(1, 0), at(0, 0)}};
}

// The level, in 256ths, for these changes of the coordinates from one pixel to the next. The GPU
// takes the longest of the two steps and their diagonals, by a rough measure of length. Its
// own roundings are not known: this is within 2 of it.
inline int64_t level_of_gradients(const Texture& texture, float2 dx, float2 dy) {
  const auto length = [&](float u, float v) {
    u = fabsf(u) * float(texture.levels[0].size[0]),
    v = fabsf(v) * float(texture.levels[0].size[1]);
    return fmaxf(u, v) + fminf(u, v) * (11.f / 32);
  };
  const float step = fmaxf(length(dx.x, dx.y), length(dy.x, dy.y));
  const float diagonal = fmaxf(length(dx.x + dy.x, dx.y + dy.y), length(dx.x - dy.x, dx.y - dy.y));
  return to_fixed(log2f(fmaxf(step, diagonal * (11.f / 16))), 8);
}

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE
