// Ways to go through the elements of a layout.
#pragma once

#include <algorithm>

#include "core/layout.h"
#include "core/thread_pool.h"

namespace ck::cpu {

// Calls use(begin, end) on pieces of 0 to `count`, across threads.
template <class Use>
void for_each_piece(Index count, Index piece, const Use& use) {
  if (count <= piece) return use(0, count);
  parallel_for(pieces(count, piece), [&](size_t task) {
    const Index begin = static_cast<Index>(task) * piece;
    use(begin, std::min(count, begin + piece));
  });
}

// Follows one operand of a layout from row to row, where a row is the last axis.
template <int kOperands>
class Cursor {
 public:
  Cursor(const Layout<kOperands>& layout, int operand, Index position)
      : shape_(layout.shape), strides_(layout.strides[operand]), last_(layout.rank - 1) {
    for (int axis = last_; axis >= 0; --axis) {
      place_[axis] = axis ? position % shape_[axis] : position;
      offset += place_[axis] * strides_[axis];
      if (axis) position /= shape_[axis];
    }
  }

  Index left_in_row() const { return shape_[last_] - place_[last_]; }
  Index step() const { return strides_[last_]; }

  void next_row() {
    offset -= place_[last_] * step();
    place_[last_] = 0;
    for (int axis = last_ - 1; axis >= 0; --axis) {
      offset += strides_[axis];
      if (++place_[axis] < shape_[axis]) return;
      offset -= shape_[axis] * strides_[axis];
      place_[axis] = 0;
    }
  }

  Index offset = 0;

 private:
  const Index *shape_, *strides_;
  const int last_;
  Index place_[kMaxRank] = {};
};

}  // namespace ck::cpu
