// Shapes and strides. Strides count elements, and may be zero or negative.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "core/runtime/host_device.h"

namespace ck {

using Index = std::int64_t;

constexpr int kMaxRank = 8;

CK_HOST_DEVICE constexpr Index pieces(Index whole, Index piece) {
  return (whole + piece - 1) / piece;
}

// One number an axis.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<Index> values) : Dims(values.begin(), values.end()) {}
  template <class T>
  Dims(const T* first, const T* last) {
    for (; first != last; ++first) push_back(*first);
  }

  void push_back(Index value) {
    if (size_ == kMaxRank) {
      throw std::invalid_argument("an array has at most 8 axes. Merge some with reshape.");
    }
    values_[size_++] = value;
  }

  int size() const { return size_; }
  Index& operator[](int axis) { return values_[axis]; }
  Index operator[](int axis) const { return values_[axis]; }
  const Index* begin() const { return values_; }
  const Index* end() const { return values_ + size_; }

  bool operator==(const Dims& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }
  bool operator!=(const Dims& other) const { return !(*this == other); }

  Index product() const {
    Index result = 1;
    for (Index value : *this) result *= value;
    return result;
  }

  // As Python prints a tuple.
  std::string text() const {
    std::string result;
    for (Index value : *this) result += (result.empty() ? "" : ", ") + std::to_string(value);
    return "(" + result + (size_ == 1 ? ",)" : ")");
  }

 private:
  int size_ = 0;
  Index values_[kMaxRank] = {};
};

// How several arrays of one shape are walked together, in C order. It has at least one axis.
template <int kOperands>
struct Layout {
  int rank;
  Index shape[kMaxRank];
  Index strides[kOperands][kMaxRank];

  // The number of positions on the first `axes` axes.
  CK_HOST_DEVICE Index count(int axes) const {
    Index result = 1;
    for (int axis = 0; axis < axes; ++axis) result *= shape[axis];
    return result;
  }

  // Where an operand holds the `position`th of those.
  CK_HOST_DEVICE Index offset(int operand, int axes, Index position) const {
    Index result = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1  // Each copy of a 64-bit division costs registers, and time to compile.
#endif
    for (int axis = axes - 1; axis > 0; --axis) {
      result += position % shape[axis] * strides[operand][axis];
      position /= shape[axis];
    }
    return result + position * strides[operand][0];
  }
};

}  // namespace ck
