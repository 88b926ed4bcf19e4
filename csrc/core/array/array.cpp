#include "core/array/array.h"

#include <utility>

namespace ck {

bool Array::contiguous() const {
  Index expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) return size() == 0;
    expected *= shape[axis];
  }
  return true;
}

void check_shape(const Dims& shape) {
  double size = 1;
  for (Index length : shape) {
    if (length < 0)
      throw std::invalid_argument("shape " + shape.text() + " has a negative length.");
    size *= std::max<Index>(length, 1);
  }
  if (size >= 0x1p59) {
    throw std::invalid_argument("shape " + shape.text() +
                                " is too large: the limit is 2^59 items.");
  }
}

Dims contiguous_strides(const Dims& shape) {
  Dims strides = shape;
  Index step = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = step;
    step *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

Array empty(Backend& backend, const Dims& shape, DType dtype, Memory memory) {
  check_shape(shape);
  StoragePtr storage = backend.allocate(shape.product() * item_size(dtype), memory);
  char* const data = storage->data;
  return {std::move(storage), data, dtype, shape, contiguous_strides(shape), false};
}

Array borrow(Backend& backend, void* data, DType dtype, const Dims& shape, const Dims& strides,
             bool read_only, Owner owner) {
  check_shape(shape);
  if (shape.product() == 0) return empty(backend, shape, dtype);
  if (!data || reinterpret_cast<std::uintptr_t>(data) % item_size(dtype) != 0) {
    throw std::invalid_argument(
        "the array's address is null, or not a multiple of its item size. Pass a copy of it.");
  }
  return {backend.borrow(data, std::move(owner)),
          static_cast<char*>(data),
          dtype,
          shape,
          strides,
          read_only};
}

Array slice(const Array& array, int axis, Index first, Index count) {
  Array view = array;
  view.shape[axis] = std::min(count, array.shape[axis] - first);
  view.data += first * array.strides[axis] * static_cast<Index>(item_size(array.dtype));
  return view;
}

Array transpose(const Array& array, const Dims& axes) {
  Array view = array;
  for (int axis = 0; axis < axes.size(); ++axis) {
    view.shape[axis] = array.shape[static_cast<int>(axes[axis])];
    view.strides[axis] = array.strides[static_cast<int>(axes[axis])];
  }
  return view;
}

std::optional<Array> reshaped_view(const Array& array, const Dims& shape) {
  Array view = array;
  view.shape = shape;
  view.strides = contiguous_strides(shape);
  if (array.contiguous()) return view;

  // Each run of evenly spaced elements must be cut into whole axes.
  Layout<1> runs;
  const Array* const operand = &array;
  describe(runs, array.shape, &operand, 1);
  int run = runs.rank - 1;
  Index taken = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (taken == runs.shape[run] && run > 0) --run, taken = 1;
    view.strides[axis] = runs.strides[0][run] * taken;
    taken *= shape[axis];
    if (runs.shape[run] % taken != 0) return std::nullopt;
  }
  return view;
}

std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast_shapes(b, a);
  Dims shape = a;
  for (int axis = 0; axis < b.size(); ++axis) {
    Index& length = shape[axis + a.size() - b.size()];
    if (length == 1) length = b[axis];
    if (b[axis] != 1 && b[axis] != length) return std::nullopt;
  }
  return shape;
}

Array broadcast_to(const Array& array, const Dims& shape) {
  Array view = array;
  view.shape = view.strides = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    view.strides[axis] = array.broadcast_stride(axis, shape.size());
  }
  return view;
}

}  // namespace ck
