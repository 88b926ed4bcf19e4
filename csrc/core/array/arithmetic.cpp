#include "core/array/arithmetic.h"

#include <algorithm>
#include <climits>

#include "core/array/copy.h"
#include "core/array/fold.h"
#include "core/runtime/gpu.h"
#include "core/runtime/nvtx.h"

namespace ck {
namespace {

void check_one_device(const Array* const* arrays, int count) {
  for (int i = 1; i < count; ++i) {
    if (&arrays[i]->backend() == &arrays[0]->backend()) continue;
    const std::string first = device_name(arrays[0]->backend().device);
    throw std::invalid_argument("the arrays are on " + first + " and on " +
                                device_name(arrays[i]->backend().device) +
                                ". Move one first, as in b.to(\"" + first + "\").");
  }
}

// The float that NumPy promotes a type to.
DType float_for(DType dtype) {
  if (is_float(dtype)) return dtype;
  if (item_size(dtype) == 1) return DType::float16;
  return item_size(dtype) == 2 ? DType::float32 : DType::float64;
}

DType common_float(const Array* const* arrays, int count) {
  DType dtype = DType::float16;
  bool any_float = false;
  for (int i = 0; i < count; ++i) {
    any_float |= is_float(arrays[i]->dtype);
    dtype = std::max(dtype, float_for(arrays[i]->dtype));
  }
  if (!any_float) {
    throw TypeError(std::string("this operation takes floats, not ") +
                    kDTypeNames[static_cast<int>(arrays[0]->dtype)] +
                    ". Convert the array first, as in a.astype(\"float64\").");
  }
  return dtype;
}

bool is_plain(const Program& program) {
  return std::all_of(program.instructions, program.instructions + program.length,
                     [](Instruction step) { return step.op <= Op::copy; });
}

bool contains(const Dims& axes, Index axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

// The axes in the order in which they lie in memory.
Dims memory_order(const Array& array) {
  Dims order;
  for (int axis = 0; axis < array.rank(); ++axis) {
    order.push_back(axis);
    for (int i = axis; i > 0 && array.strides[static_cast<int>(order[i - 1])] < array.strides[axis];
         --i) {
      std::swap(order[i - 1], order[i]);
    }
  }
  return order;
}

// The transposition that puts `axes` in ascending order.
Dims sorting(const Dims& axes) {
  Dims back = axes;
  for (int i = 0; i < axes.size(); ++i) {
    const auto place =
        std::count_if(axes.begin(), axes.end(), [&](Index a) { return a < axes[i]; });
    back[static_cast<int>(place)] = i;
  }
  return back;
}

// The order in memory, if `summed` lie together there. Otherwise the others and then `summed`.
Dims reduction_order(const Array& array, const Dims& summed) {
  Dims order = memory_order(array);
  Index *const begin = &order[0], *const end = begin + order.size();
  const auto is_summed = [&](Index axis) { return contains(summed, axis); };
  Index* const first = std::find_if(begin, end, is_summed);
  if (!std::all_of(first, first + summed.size(), is_summed)) {
    std::stable_partition(begin, end, [&](Index a) { return !is_summed(a); });
  }
  return order;
}

// If the inputs of the result's whole shape are all transposed alike, the order that undoes that.
std::optional<Dims> shared_order(const Array* const* inputs, int count, const Dims& shape) {
  std::optional<Dims> order;
  for (int i = 0; i < count; ++i) {
    if (inputs[i]->shape != shape) continue;
    if (inputs[i]->contiguous()) return std::nullopt;
    if (!order) order = memory_order(*inputs[i]);
    if (!transpose(*inputs[i], *order).contiguous()) return std::nullopt;
  }
  return order;
}

// A GPU's kernels count on a result that is apart from their inputs.
bool can_overwrite(const Array* const* inputs, int count, DType dtype, const Dims& shape) {
  const Array& out = *inputs[0];
  if (out.backend().device || out.read_only || out.dtype != dtype) return false;
  return out.shape == shape && out.contiguous() &&
         std::all_of(inputs, inputs + count, [&](const Array* input) {
           return input == &out || !may_overlap(*input, out);
         });
}

Dims batch_shape(const Array& array) {
  return {array.shape.begin(), array.shape.end() - std::min(array.rank(), 2)};
}

// As (batch, rows, cols), with strides that a BLAS takes. `shape` is the same with all batch axes.
Array as_matrices(const Array& array, Dims batch, Index rows, Index cols) {
  Dims own = batch_shape(array);
  const Index count = batch.product();
  for (Dims* shape : {&own, &batch}) {
    shape->push_back(rows);
    shape->push_back(cols);
  }
  const auto stacked = [&](const Array& source) {
    Array view = reshape(broadcast_to(reshape(source, own), batch), {count, rows, cols});
    if (cols == 1) view.strides[2] = view.strides[1] == 1 ? rows : 1;
    if (rows == 1) view.strides[1] = view.strides[2] == 1 ? cols : 1;
    return view;
  };
  const Array view = stacked(array);
  const Dims& step = view.strides;
  const bool fits = (step[2] == 1 && step[1] >= cols) || (step[1] == 1 && step[2] >= rows);
  if (fits && step[0] >= 0 && std::max(step[1], step[2]) <= INT_MAX) return view;
  return stacked(copy(array, array.backend(), array.dtype));
}

}  // namespace

Array evaluate(const Program& program, const Array* const* inputs, int count, Types types,
               bool overwrite) {
  const NvtxRange range("cukernels.elementwise");
  Elementwise work;
  work.program = program;
  check_one_device(inputs, count);
  work.dtype = types.work ? *types.work : common_float(inputs, count);
  work.out_type = types.result.value_or(work.dtype);
  work.plain = is_float(work.dtype) && work.out_type == work.dtype && is_plain(program);
  work.input_count = count;
  Dims shape = inputs[0]->shape;
  for (int i = 1; i < count; ++i) {
    if (shape == inputs[i]->shape) continue;
    const std::optional<Dims> both = broadcast_shapes(shape, inputs[i]->shape);
    if (!both) {
      throw std::invalid_argument("shapes " + shape.text() + " and " + inputs[i]->shape.text() +
                                  " do not broadcast: counted from the last axis, each pair of "
                                  "lengths must be equal or hold a 1.");
    }
    shape = *both;
  }
  std::vector<Array> copies;
  const Array* operands[kMaxInputs];
  if (const std::optional<Dims> order = shared_order(inputs, count, shape)) {
    copies.reserve(count);
    for (int i = 0; i < count; ++i) {
      operands[i] = &copies.emplace_back(transpose(broadcast_to(*inputs[i], shape), *order));
    }
    const bool fits = overwrite && inputs[0]->shape == shape;
    return transpose(evaluate(program, operands, count, types, fits), sorting(*order));
  }

  Backend& backend = inputs[0]->backend();
  const bool direct = overwrite && can_overwrite(inputs, count, work.out_type, shape);
  Array result = direct ? *inputs[0] : empty(backend, shape, work.out_type);
  if (result.size() == 0) return result;
  for (int i = 0; i < count; ++i) {
    operands[i] = inputs[i];
    work.input_types[i] = work.plain ? work.dtype : inputs[i]->dtype;
    if (inputs[i]->dtype != work.input_types[i] || reads_across_rows(*inputs[i])) {
      copies.reserve(count);
      operands[i] = &copies.emplace_back(copy(*inputs[i], backend, work.input_types[i]));
    }
    operands[i]->storage->use(Access::read);
    work.inputs[i] = operands[i]->data;
  }
  work.out = result.data;
  describe(work.layout, shape, operands, count);
  backend.evaluate(work);
  return result;
}

void update(const Program& program, const Array* const* inputs, int count) {
  const Array result = evaluate(program, inputs, count, {}, /*overwrite=*/true);
  if (result.storage != inputs[0]->storage) copy_into(*inputs[0], result);
}

Array reduce(const Array& array, const Dims& axes, Fold fold, bool mean) {
  const NvtxRange range(fold == Fold::sum ? "cukernels.sum" : "cukernels.extreme");
  const Dims order = reduction_order(array, axes);
  const Array ordered = as_contiguous(transpose(array, order));

  Reduction work{array.dtype, ordered.data, nullptr, 1, 1, 1, 1, fold};
  Dims kept, kept_shape;
  for (int i = 0; i < order.size(); ++i) {
    if (contains(axes, order[i])) {
      work.length *= ordered.shape[i];
    } else {
      (kept.size() == i ? work.outer : work.inner) *= ordered.shape[i];
      kept.push_back(order[i]);
      kept_shape.push_back(ordered.shape[i]);
    }
  }
  if (mean) work.divisor = static_cast<double>(work.length);
  const bool keeps_type = fold == Fold::max || fold == Fold::min || is_float_sum(work);
  const Array result = empty(array.backend(), kept_shape, keeps_type ? array.dtype : DType::int64);
  work.out = result.data;
  ordered.storage->use(Access::read);
  if (result.size() > 0) array.backend().reduce(work);
  return as_contiguous(transpose(result, sorting(kept)));
}

Array empty_product(const Array& a, const Array& b) {
  const Array* const operands[] = {&a, &b};
  check_one_device(operands, 2);
  const DType dtype = common_float(operands, 2);
  const auto refuse = [&](const char* why) {
    throw std::invalid_argument("matmul cannot multiply shapes " + a.shape.text() + " and " +
                                b.shape.text() + ": " + why);
  };
  if (a.rank() == 0 || b.rank() == 0) refuse("each needs an axis. Use * to scale an array.");
  if (a.shape[a.rank() - 1] != b.shape[std::max(b.rank() - 2, 0)]) {
    refuse("the first must have as many columns as the second has rows.");
  }
  std::optional<Dims> shape = broadcast_shapes(batch_shape(a), batch_shape(b));
  if (!shape) refuse("the axes before the last two must broadcast.");
  if (a.rank() > 1) shape->push_back(a.shape[a.rank() - 2]);
  if (b.rank() > 1) shape->push_back(b.shape[b.rank() - 1]);
  return empty(a.backend(), *shape, dtype);
}

Array matmul(const Array& a, const Array& b) {
  const NvtxRange range("cukernels.matmul");
  Array result = empty_product(a, b);
  const Index k = a.shape[a.rank() - 1];
  if (result.size() == 0 || k == 0) {
    const Index zero = 0;
    fill(result, &zero);
    return result;
  }
  auto& gpu = static_cast<Gpu&>(a.backend());
  const DType wide = std::max(result.dtype, DType::float32);
  if (result.size() == 1) {  // In tiles, one block would do all of the work.
    const Array left = reshape(as_type(a, wide), {k}), right = reshape(as_type(b, wide), {k});
    const Array* const operands[] = {&left, &right};
    const Instruction multiply{Op::multiply, 0, 0, 1};
    copy_into(result,
              reduce(evaluate({&multiply, 1, nullptr, 0}, operands, 2), {0}, Fold::sum, false));
    return result;
  }

  const Dims batch = *broadcast_shapes(batch_shape(a), batch_shape(b));
  const Index m = a.rank() > 1 ? a.shape[a.rank() - 2] : 1;
  const Index n = b.rank() > 1 ? b.shape[b.rank() - 1] : 1;
  const bool with_cublas = gpu.has_cublas() && std::max({m, n, k}) <= INT_MAX;
  const DType dtype = with_cublas ? result.dtype : wide;
  const Array left = as_matrices(as_type(a, dtype), batch, m, k);
  const Array right = as_matrices(as_type(b, dtype), batch, k, n);
  const Array out = dtype == result.dtype ? result : empty(gpu, result.shape, dtype);
  const auto operand = [](const Array& array) {
    array.storage->use(Access::read);
    return Matrices{array.data, array.strides[0], array.strides[1], array.strides[2]};
  };
  gpu.multiply(
      {dtype, operand(left), operand(right), out.data, batch.product(), m, n, k, with_cublas});
  if (dtype != result.dtype) copy_into(result, out);
  return result;
}

}  // namespace ck
