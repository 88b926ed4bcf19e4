// Where a thread is in its kernel, for the operations that have no mask.
//
// On a GPU, the lanes that have taken the same branches run together, and those that are ahead wait
// for the others. Here, the rewriter numbers places in the order of the text, and notes each call
// that leads to such an operation. Lanes meet if those are the same, and the earliest go first.
#pragma once

#include "qualifiers.h"

namespace cuwheel CUWHEEL_PRIVATE {

// One step of it, which lasts as long as this object.
class Path {
 public:
  explicit Path(unsigned place);  // In block.h.
  Path(const Path&) = delete;
  ~Path() {
    if (own_) *own_ = outer_;
  }

  // Negative if `a` is earlier. A null path is that of a kernel's own body.
  static int compare(const Path* a, const Path* b) {
    if (!a || !b) return !!a - !!b;
    if (a->depth_ != b->depth_) {
      const int longer = a->depth_ > b->depth_ ? 1 : -1;
      const int shared = longer > 0 ? compare(a->outer_, b) : compare(a, b->outer_);
      return shared ? shared : longer;
    }
    const int outer = compare(a->outer_, b->outer_);
    return outer ? outer : (a->place_ > b->place_) - (a->place_ < b->place_);
  }

 private:
  unsigned place_, depth_ = 0;
  const Path *outer_ = nullptr, **own_ = nullptr;
};

}  // namespace cuwheel CUWHEEL_PRIVATE
