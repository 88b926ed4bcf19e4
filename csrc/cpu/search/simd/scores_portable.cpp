#include "cpu/search/simd/scores.h"

#include "cpu/search/simd/centroid_kernel.h"

namespace ck::cpu {
namespace {

// Plain C++, in a shape that compilers turn into whatever vectors the baseline processor has.
struct Portable {
  struct Vector {
    float x, y, z, w;
  };
  static constexpr size_t kWidth = 4;
  static constexpr size_t kTileQueries = 2;

  static Vector load(const float* from) { return {from[0], from[1], from[2], from[3]}; }
  static Vector load(const Half* from) {
    return {widen(from[0]), widen(from[1]), widen(from[2]), widen(from[3])};
  }
  static Vector repeat(float value) { return {value, value, value, value}; }
  static Vector subtract(Vector a, Vector b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
  }
  static Vector multiply_add(Vector a, Vector b, Vector c) {
    return {a.x * b.x + c.x, a.y * b.y + c.y, a.z * b.z + c.z, a.w * b.w + c.w};
  }
  static float sum(Vector v) { return (v.x + v.y) + (v.z + v.w); }
};

}  // namespace

const Kernels kPortable = kKernelsWith<Portable>;

}  // namespace ck::cpu
