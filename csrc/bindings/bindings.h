// What the files of cukernels._core share. The Python package has already checked types and ranks.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "bindings/gil.h"
#include "core/array/array.h"

namespace py = pybind11;

namespace ck {

// The array in a ck.Array, or null.
const Array* array_in(PyObject* object);

// A new ck.Array, or null with an error set.
PyObject* wrap(Array&& array);

// Sets the Python error for a C++ one.
void set_error(const std::exception& error);

// Returns work(), which runs with the GIL released.
template <class Work>
auto unlocked(const Work& work) {
  std::optional<decltype(work())> result;
  without_gil([&] { result.emplace(work()); });
  return std::move(*result);
}

// Python holds streams in this, because pybind11 has no holder for a const object.
struct StreamRef {
  StreamPtr stream;
};

void bind_array_type(py::module_& m);
void bind_arrays(py::module_& m);
void bind_devices(py::module_& m);
void bind_dlpack(py::module_& m);
void bind_graphs(py::module_& m);
void bind_kernels(py::module_& m);
void bind_search(py::module_& m);

}  // namespace ck

namespace pybind11::detail {

template <>
struct type_caster<ck::Array> {
  static constexpr auto name = const_name("Array");
  template <class>
  using cast_op_type = const ck::Array&;

  bool load(handle source, bool) { return (array = ck::array_in(source.ptr())) != nullptr; }
  operator const ck::Array&() const { return *array; }
  static handle cast(ck::Array source, return_value_policy, handle) {
    PyObject* const object = ck::wrap(std::move(source));
    if (!object) throw error_already_set();
    return object;
  }

  const ck::Array* array = nullptr;
};

template <>
struct type_caster<ck::Dims> {
  PYBIND11_TYPE_CASTER(ck::Dims, const_name("tuple[int, ...]"));

  bool load(handle source, bool) {
    for (handle item : source) value.push_back(item.cast<ck::Index>());
    return true;
  }
  static handle cast(const ck::Dims& source, return_value_policy, handle) {
    tuple result(source.size());
    for (int axis = 0; axis < source.size(); ++axis) result[axis] = source[axis];
    return result.release();
  }
};

// Small enumerations cross as their numbers.
template <class Enum>
struct number_caster {
  PYBIND11_TYPE_CASTER(Enum, const_name("int"));

  bool load(handle source, bool) {
    value = static_cast<Enum>(source.cast<int>());
    return true;
  }
  static handle cast(Enum source, return_value_policy, handle) {
    return PyLong_FromLong(static_cast<long>(source));
  }
};

template <>
struct type_caster<ck::DType> : number_caster<ck::DType> {};
template <>
struct type_caster<ck::Memory> : number_caster<ck::Memory> {};

}  // namespace pybind11::detail
