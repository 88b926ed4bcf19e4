#include "core/array/copy.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/runtime/gpu.h"
#include "core/runtime/nvtx.h"

namespace ck {
namespace {

constexpr Index kMinTile = 16;  // Along a shorter axis, transposing in tiles does not pay.

// The axis, other than the last, along which an operand is contiguous; or -1.
template <int kOperands>
int crossing_axis(const Layout<kOperands>& layout, int operand) {
  const int last = layout.rank - 1;
  const Index step = layout.strides[operand][last];
  if (layout.shape[last] < kMinTile || step == 0 || step == 1) return -1;
  for (int axis = last - 1; axis >= 0; --axis) {
    if (layout.strides[operand][axis] == 1 && layout.shape[axis] >= kMinTile) return axis;
  }
  return -1;
}

std::pair<const char*, const char*> span_of(const Array& array) {
  Index low = 0, high = 1;
  for (int axis = 0; axis < array.rank(); ++axis) {
    (array.strides[axis] < 0 ? low : high) += (array.shape[axis] - 1) * array.strides[axis];
  }
  const auto size = static_cast<Index>(item_size(array.dtype));
  return {array.data + low * size, array.data + high * size};
}

void convert(const Array& to, const Array& from) {
  Conversion work{to.data, from.data, to.dtype, from.dtype, {}, false};
  Layout<2>& layout = work.layout;
  const Array* const operands[] = {&to, &from};
  describe(layout, to.shape, operands, 2);
  const int axis = crossing_axis(layout, Conversion::kFrom), last = layout.rank - 1;
  if (axis >= 0 && to.dtype == from.dtype && layout.strides[Conversion::kTo][last] == 1) {
    work.transposes = true;
    for (Index* values : {layout.shape, layout.strides[0], layout.strides[1]}) {
      std::swap(values[axis], values[last - 1]);
    }
  }
  from.storage->use(Access::read);
  to.storage->use(Access::write);
  to.backend().convert(work);
}

// Both are contiguous and alike, and one is on a GPU.
void transfer(const Array& to, const Array& from) {
  auto& gpu = static_cast<Gpu&>(to.backend().device ? to.backend() : from.backend());
  const StreamPtr& stream = current_stream(gpu);
  from.storage->use(Access::read, stream);
  to.storage->use(Access::write, stream);
  gpu.transfer(to.data, *to.storage, from.data, *from.storage, to.bytes());
  // Nothing tracks work on the CPU's memory, which another library may have pinned.
  if (!to.backend().device || !from.backend().device) stream->synchronize();
}

}  // namespace

bool may_overlap(const Array& a, const Array& b) {
  const auto [a_begin, a_end] = span_of(a);
  const auto [b_begin, b_end] = span_of(b);
  return std::less<>()(a_begin, b_end) && std::less<>()(b_begin, a_end);
}

void copy_into(const Array& to, const Array& from) {
  if (to.read_only) throw std::invalid_argument("the array is read-only. Write to a copy of it.");
  if (broadcast_shapes(to.shape, from.shape) != to.shape) {
    throw std::invalid_argument("shape " + from.shape.text() + " cannot be written to shape " +
                                to.shape.text() + ": each length must match it, or be 1.");
  }
  if (to.size() == 0) return;
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (to.strides[axis] == 0 && to.shape[axis] > 1) {
      throw std::invalid_argument(
          "the array is broadcast, so its elements share memory. Write to a copy of it.");
    }
  }
  const NvtxRange range("cukernels.copy");
  Backend &here = to.backend(), &there = from.backend();
  if (may_overlap(to, from)) return copy_into(to, copy(from, there, from.dtype));

  const bool alike = to.dtype == from.dtype && to.size() == from.size() && to.contiguous();
  if (alike && from.contiguous() && (here.device || there.device)) return transfer(to, from);
  if (&here == &there) return convert(to, from);
  if (!from.contiguous()) return copy_into(to, as_contiguous(from));
  convert(to, copy(from, here, from.dtype));
}

Array copy(const Array& array, Backend& backend, DType dtype, Memory memory) {
  Array result = empty(backend, array.shape, dtype, memory);
  copy_into(result, array);
  return result;
}

Array as_type(const Array& array, DType dtype) {
  return array.dtype == dtype ? array : copy(array, array.backend(), dtype);
}

Array as_contiguous(const Array& array) {
  return array.contiguous() ? array : copy(array, array.backend(), array.dtype);
}

Array reshape(const Array& array, Dims shape) {
  const Dims asked = shape;
  const auto unknown = static_cast<int>(std::find(asked.begin(), asked.end(), -1) - asked.begin());
  if (unknown < shape.size()) shape[unknown] = 1;
  bool fits = std::all_of(shape.begin(), shape.end(), [](Index length) { return length >= 0; });
  if (fits) check_shape(shape);
  if (fits && unknown < shape.size()) {
    fits = shape.product() > 0;
    if (fits) shape[unknown] = array.size() / shape.product();
  }
  if (!fits || shape.product() != array.size()) {
    throw std::invalid_argument("cannot reshape " + array.shape.text() + " to " + asked.text() +
                                ": the lengths must multiply to " + std::to_string(array.size()) +
                                ", and one of them may be -1.");
  }
  const std::optional<Array> view = reshaped_view(array, shape);
  return view ? *view : *reshaped_view(as_contiguous(array), shape);
}

void fill(const Array& array, const void* value) {
  if (array.size() == 0) return;
  array.storage->use(Access::write);
  array.backend().fill(array.data, array.size(), array.dtype, value);
}

bool reads_across_rows(const Array& array) {
  constexpr Index kFitsInCache = 1 << 16;
  if (array.size() <= kFitsInCache) return false;
  Layout<1> layout;
  const Array* const operand = &array;
  describe(layout, array.shape, &operand, 1);
  return crossing_axis(layout, 0) >= 0;
}

}  // namespace ck
