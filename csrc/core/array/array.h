// A strided view of storage, and the operations that move no element.
#pragma once

#include <optional>

#include "core/runtime/backend.h"

namespace ck {

struct Array {
  StoragePtr storage;
  char* data;
  DType dtype;
  Dims shape, strides;
  bool read_only;

  Backend& backend() const { return storage->backend; }
  int rank() const { return shape.size(); }
  Index size() const { return shape.product(); }
  size_t bytes() const { return size() * item_size(dtype); }
  bool contiguous() const;

  // The stride along an axis of a result with `result_rank` axes, into which this broadcasts.
  Index broadcast_stride(int axis, int result_rank) const {
    axis -= result_rank - rank();
    return axis < 0 || shape[axis] == 1 ? 0 : strides[axis];
  }
};

// Refuses a negative length, and a size in bytes that overflows.
void check_shape(const Dims& shape);

Dims contiguous_strides(const Dims& shape);

Array empty(Backend& backend, const Dims& shape, DType dtype, Memory memory = Memory::device);

// Views memory of another library's.
Array borrow(Backend& backend, void* data, DType dtype, const Dims& shape, const Dims& strides,
             bool read_only, Owner owner);

// Part of an axis, which stops at its end.
Array slice(const Array& array, int axis, Index first, Index count);

// `axes` is a permutation.
Array transpose(const Array& array, const Dims& axes);

// Nothing if the strides do not allow it. `shape` has the array's size.
std::optional<Array> reshaped_view(const Array& array, const Dims& shape);

// Nothing if they do not broadcast.
std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b);

// `shape` is one that the array broadcasts to.
Array broadcast_to(const Array& array, const Dims& shape);

// Each array broadcasts to `shape`. Axes that all of them walk as one are merged.
template <int kOperands>
void describe(Layout<kOperands>& layout, const Dims& shape, const Array* const* arrays, int count) {
  layout.rank = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const auto stride = [&](int i) { return arrays[i]->broadcast_stride(axis, shape.size()); };
    bool merges = layout.rank > 0;
    for (int i = 0; merges && i < count; ++i) {
      merges = layout.strides[i][layout.rank - 1] == stride(i) * shape[axis];
    }
    if (!merges) layout.shape[layout.rank++] = 1;
    layout.shape[layout.rank - 1] *= shape[axis];
    for (int i = 0; i < count; ++i) layout.strides[i][layout.rank - 1] = stride(i);
  }
  if (layout.rank > 0) return;
  layout.shape[layout.rank++] = 1;
  for (int i = 0; i < count; ++i) layout.strides[i][0] = 1;
}

}  // namespace ck
