// Which texels a fetch reads from a cubemap.
#pragma once

#include "sampling.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace tex {

// The faces are +x, -x, +y, -y, +z and -z. Their columns and rows run along these axes, counted
// from 1, and backwards if negative.
constexpr int kFaceAxes[6][2] = {{-3, -2}, {3, -2}, {1, 3}, {1, -3}, {1, -2}, {-1, -2}};

template <class T>
T along_face(const T (&direction)[3], int face, int which) {
  const int axis = kFaceAxes[face][which];
  return axis < 0 ? -direction[-axis - 1] : direction[axis - 1];
}

class CubePoint {
 public:
  static constexpr Shape kShape = Shape::kCubes;

  CubePoint(float x, float y, float z, int layer) : layer_(layer) {
    const auto flushed = [](float value) { return fabsf(value) < 0x1p-126f ? 0 : value; };
    const float shrink = flushed(1 / flushed(fmaxf(fmaxf(fabsf(x), fabsf(y)), fabsf(z))));
    const float direction[] = {x * shrink, y * shrink, z * shrink};
    const auto size = [&](int i) {
      return direction[i] == direction[i] ? fabsf(direction[i]) : -1;
    };
    const int major = size(2) >= size(1) && size(2) >= size(0) ? 2 : size(1) >= size(0);
    face_ = 2 * major + (direction[major] < 0);
    for (int i = 0; i < 2; ++i) place_[i] = along_face(direction, face_, i);
  }

  const char* nearest(const Texture& texture, const Level& image) const {
    const auto along = [&](int i) {
      const Axis axis = axis_of(texture, image, i);
      return axis.nearest(position(axis, i, image.size[0]), image.size[0]);
    };
    return texel_at(texture, image, along(0), along(1), first_face(image) + face_);
  }

  int around(const Texture& texture, const Level& image, int weight, Quad* out) const {
    const int size = image.size[0];
    const auto along = [&](int i) {
      const Axis axis = axis_of(texture, image, i);
      const int at = position(axis, i, size);
      return texture.how.seamlessCubemap ? Axis::around(at) : axis.span(at, size);
    };
    const Span x = along(0), y = along(1);
    *out = texture.how.seamlessCubemap
               ? across_seams(image, x, y, weight)
               : quad_at(texture, image, x, y, first_face(image) + face_, weight);
    return 1;
  }

 private:
  static Axis axis_of(const Texture& texture, const Level& image, int i) {
    const Axis axis = image.axes[i];
    return texture.how.seamlessCubemap ? Axis{cudaAddressModeClamp, axis.precision} : axis;
  }

  int position(Axis axis, int i, int size) const {
    const int half = axis.precision - 1;
    return axis.scale(to_fixed(place_[i], half) + (1 << half), size);
  }

  int first_face(const Level& image) const { return 6 * layer_among(layer_, image.size[2] / 6); }

  // At most one of the indices may be beyond this face, and leads to its neighbour.
  const char* folded(const Level& image, int x, int y) const {
    const int size = image.size[0], indices[] = {x, y};
    // In half texels from the centre of the cube.
    int direction[3], face = face_;
    direction[face_ / 2] = face_ % 2 ? 1 - size : size - 1;
    for (int i = 0; i < 2; ++i) {
      const int axis = abs(kFaceAxes[face_][i]) - 1, offset = 2 * indices[i] + 1 - size;
      direction[axis] = kFaceAxes[face_][i] < 0 ? -offset : offset;
      if (abs(offset) > size) face = 2 * axis + (direction[axis] < 0);
    }
    const auto index = [&](int i) { return (along_face(direction, face, i) + size - 1) / 2; };
    return image.at(index(0), index(1), first_face(image) + face);
  }

  // Only three texels meet at a corner of the cube. They share the weight of the fourth.
  Quad across_seams(const Level& image, Span x, Span y, int weight) const {
    const auto outside = [&](int index) { return unsigned(index) >= unsigned(image.size[0]); };
    const auto used = [&](int i) { return (i % 2 == 0 || x.fraction) && (i < 2 || y.fraction); };
    Quad quad{};
    quad.weigh(weight, x.fraction, y.fraction);
    int missing = -1;
    for (int i = 0; i < 4; ++i) {
      const int column = x.index[i % 2], row = y.index[i / 2];
      if (outside(column) && outside(row)) missing = i;
    }
    if (missing >= 0) {
      const int spare = quad.weight[missing], third = (spare + 1) / 3;
      quad.weight[missing] = 0;
      quad.weight[missing ^ 1] += third, quad.weight[missing ^ 2] += third;
      quad.weight[missing ^ 3] += spare - 2 * third;
    }
    for (int i = 0; i < 4; ++i) {
      if (i != missing && (used(i) || missing >= 0))
        quad.texel[i] = folded(image, x.index[i % 2], y.index[i / 2]);
    }
    return quad;
  }

  float place_[2];  // From -1 to 1.
  int face_, layer_;
};

}  // namespace tex
}  // namespace cuwheel CUWHEEL_PRIVATE
