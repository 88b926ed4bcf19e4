// Ways to go through the elements of a layout.
#pragma once

#include <algorithm>

#include "core/runtime/dtype.h"
#include "core/runtime/layout.h"
#include "core/runtime/thread_pool.h"
#include "cpu/runtime/instruction_set.h"

#ifdef CK_X86_KERNELS
#include <emmintrin.h>
#endif

namespace ck::cpu {

#ifdef CK_X86_KERNELS
// Compiles `use`, and all that it calls, a second time. Without FMA the results are the same.
template <class Use>
CK_RECOMPILE_FOR("avx2")
void with_avx2(const Use& use, Index begin, Index end) {
  use(begin, end);
}
#endif

// Calls use(begin, end) on pieces of 0 to `count`, across threads and with wide vectors.
template <class Use>
void for_each_piece(Index count, Index piece, const Use& use) {
  const auto run = [&](Index begin, Index end) {
#ifdef CK_X86_KERNELS
    if (instruction_set() != InstructionSet::portable) return with_avx2(use, begin, end);
#endif
    use(begin, end);
  };
  if (count <= piece) return run(0, count);
  parallel_for(pieces(count, piece), [&](size_t task) {
    const Index begin = static_cast<Index>(task) * piece;
    run(begin, std::min(count, begin + piece));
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

  // The whole rows from here on that are evenly spaced, and that spacing.
  Index even_rows() const {
    return last_ > 0 && place_[last_] == 0 ? shape_[last_ - 1] - place_[last_ - 1] : 0;
  }
  Index row_step() const { return strides_[last_ - 1]; }

  // How many rows of the next `count` elements to take together. Where rows are short, going down
  // the columns makes the inner loop the long one.
  Index rows_together(Index count) const {
    constexpr Index kShortRow = 8, kRowsInCache = 256;
    const Index run = std::min(count, left_in_row());
    if (run >= kShortRow) return 1;
    return std::clamp<Index>(std::min(count / run, even_rows()), 1, kRowsInCache);
  }

  // `rows` is 1, or at most even_rows().
  void next_row(Index rows = 1) {
    offset -= place_[last_] * step();
    place_[last_] = 0;
    if (rows > 1) {
      place_[last_ - 1] += rows - 1;
      offset += (rows - 1) * row_step();
    }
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

template <class To, class From>
void cast_all(const From* from, Index count, To* out) {
#ifdef CK_X86_KERNELS
  // AVX2 cannot do this in vectors, and the plain instruction needs no check of the range.
  if constexpr (std::is_same_v<To, std::int64_t> && std::is_floating_point_v<From>) {
    for (Index i = 0; i < count; ++i) out[i] = _mm_cvttsd_si64(_mm_set_sd(from[i]));
    return;
  }
#endif
  for (Index i = 0; i < count; ++i) out[i] = cast<To>(from[i]);
}

// Converts `count` elements from the cursor on, and writes them side by side.
template <class To, class From, int kOperands>
void gather(const From* data, Cursor<kOperands>& cursor, Index count, To* out) {
  const Index step = cursor.step();
  while (count > 0) {
    const Index run = std::min(count, cursor.left_in_row());
    const From* const from = data + cursor.offset;
    const Index rows = cursor.rows_together(count);
    if (rows > 1) {
      const Index down = cursor.row_step();
      for (Index i = 0; i < run; ++i) {
        for (Index r = 0; r < rows; ++r) out[r * run + i] = cast<To>(from[r * down + i * step]);
      }
    } else if (step == 0) {
      std::fill_n(out, run, cast<To>(*from));
    } else if (step == 1) {
      cast_all(from, run, out);
    } else {
      for (Index i = 0; i < run; ++i) out[i] = cast<To>(from[i * step]);
    }
    out += rows * run;
    count -= rows * run;
    cursor.next_row(rows);
  }
}

template <int kOperands>
bool is_flat(const Layout<kOperands>& layout, int operand) {
  Index expected = 1;
  for (int axis = layout.rank - 1; axis >= 0; expected *= layout.shape[axis--]) {
    if (layout.strides[operand][axis] != expected) return false;
  }
  return true;
}

}  // namespace ck::cpu
