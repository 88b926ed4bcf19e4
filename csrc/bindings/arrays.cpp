// Functions on arrays, and sharing memory with NumPy.
#include <cstring>
#include <string>
#include <vector>

#include "bindings/bindings.h"
#include "core/array/arithmetic.h"
#include "core/array/copy.h"

namespace ck {
namespace {

// Binds a function to run with the GIL released.
template <class... Parameters>
auto slow(Array (*function)(Parameters...)) {
  return [function](Parameters... arguments) {
    return unlocked([&] { return function(arguments...); });
  };
}

// `source` is aligned, and has the type that `dtype` names.
Array from_numpy(const py::array& source, DType dtype) {
  const Dims shape(source.shape(), source.shape() + source.ndim());
  Dims strides(source.strides(), source.strides() + source.ndim());
  for (int axis = 0; axis < strides.size(); ++axis) strides[axis] /= source.itemsize();
  return borrow(cpu::backend(), const_cast<void*>(source.data()), dtype, shape, strides,
                !source.writeable(), keep_alive(source.ptr()));
}

// The host can read `array`. The view keeps `object` alive.
py::array host_view(py::handle object, const py::dtype& dtype) {
  const Array& array = *array_in(object.ptr());
  if (array.backend().device) {
    without_gil([&] {
      for (const StreamPtr& stream : array.storage->streams()) stream->synchronize();
    });
  }
  std::vector<py::ssize_t> strides(array.strides.begin(), array.strides.end());
  for (py::ssize_t& stride : strides) stride *= dtype.itemsize();
  py::array view(dtype, {array.shape.begin(), array.shape.end()}, strides, array.data, object);
  if (array.read_only) view.attr("flags").attr("writeable") = false;
  return view;
}

Array full(Backend& backend, const Dims& shape, DType dtype, Memory memory,
           const std::string& value) {
  Array array = empty(backend, shape, dtype, memory);
  fill(array, value.data());
  return array;
}

// `code` holds instructions that the package has checked against the limits.
Array run_program(const std::string& code, const std::vector<double>& constants,
                  const py::tuple& arrays, std::optional<DType> work, std::optional<DType> result) {
  Instruction instructions[kMaxInstructions];
  const Array* inputs[kMaxInputs];
  const int count = static_cast<int>(arrays.size());
  std::memcpy(instructions, code.data(), code.size());
  for (int i = 0; i < count; ++i) inputs[i] = array_in(arrays[i].ptr());
  const Program program{instructions, static_cast<int>(code.size() / sizeof(Instruction)),
                        constants.data(), static_cast<int>(constants.size())};
  return unlocked([&] { return evaluate(program, inputs, count, {work, result}); });
}

// The package has checked that its elements are all `array`'s.
Array view(const Array& array, Index offset, const Dims& shape, const Dims& strides) {
  char* const data = array.data + offset * static_cast<Index>(item_size(array.dtype));
  return {array.storage, data, array.dtype, shape, strides, array.read_only};
}

}  // namespace

void bind_arrays(py::module_& m) {
  m.attr("MAX_INPUTS") = kMaxInputs;
  m.attr("MAX_SLOTS") = kMaxSlots;
  m.attr("MAX_CONSTANTS") = kMaxConstants;
  m.attr("MAX_INSTRUCTIONS") = kMaxInstructions;

  m.def("shape", [](const Array& array) { return array.shape; });
  m.def("strides", [](const Array& array) { return array.strides; });
  m.def("dtype", [](const Array& array) { return array.dtype; });
  m.def("memory", [](const Array& array) { return array.storage->memory; });
  m.def("gpu_of", [](const Array& array) { return array.backend().device; });
  m.def("address", [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data); });
  m.def("read_only", [](const Array& array) { return array.read_only; });
  m.def("contiguous", [](const Array& array) { return array.contiguous(); });

  m.def("from_numpy", from_numpy);
  m.def("host_view", host_view);
  m.def("from_address", [](Backend& backend, std::uintptr_t data, DType dtype, const Dims& shape,
                           std::optional<Dims> strides, bool read_only, py::handle owner) {
    return borrow(backend, reinterpret_cast<void*>(data), dtype, shape,
                  strides ? *strides : contiguous_strides(shape), read_only,
                  keep_alive(owner.ptr()));
  });
  m.def("hand_to_current_stream",
        [](const Array& array) { without_gil([&] { array.storage->use(Access::write); }); });

  m.def("empty", slow(empty));
  m.def("full", slow(full));
  m.def("copy", slow(copy));
  m.def("copy_into",
        [](const Array& to, const Array& from) { without_gil([&] { copy_into(to, from); }); });
  m.def("slice", slice);
  m.def("view", view);
  m.def("transpose", transpose);
  m.def("reshape", slow(reshape));
  m.def("run_program", run_program);
  m.def("reduce", [](const Array& array, const Dims& axes, int fold, bool mean) {
    return unlocked([&] { return reduce(array, axes, static_cast<Fold>(fold), mean); });
  });
  m.def("empty_product", slow(empty_product));
  m.def("matmul", slow(matmul));
}

}  // namespace ck
