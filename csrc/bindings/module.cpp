// cukernels._core. The Python package has already checked types and ranks.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/gil.h"
#include "core/errors.h"
#include "core/search.h"
#include "core/thread_pool.h"
#include "cpu/scores.h"

namespace py = pybind11;

namespace ck {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style>;

Rows rows_of(const Array<float>& array) {
  return {array.data(), static_cast<size_t>(array.shape(0)), static_cast<size_t>(array.shape(1))};
}

template <class T>
struct Output {
  Output(size_t rows, size_t cols) : array({rows, cols}), view{array.mutable_data(), rows, cols} {}
  Array<T> array;
  Matrix<T> view;
};

void translate_error(std::exception_ptr failure) {
  const auto set = [](const char* type, const std::exception& error) {
    PyErr_SetString(py::module_::import("cukernels._errors").attr(type).ptr(), error.what());
  };
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const NoDeviceError& error) {
    set("NoDeviceError", error);
  } catch (const OutOfMemoryError& error) {
    set("OutOfMemoryError", error);
  } catch (const KernelError& error) {
    set("KernelError", error);
  }
}

int default_gpu() {
  int gpu = 0;
  without_gil([&] { gpu = cuda::default_gpu(); });
  return gpu;
}

Array<float> similarity(Device device, const Array<float>& queries, const Array<float>& vectors) {
  const Rows query_rows = rows_of(queries), vector_rows = rows_of(vectors);
  Output<float> out(query_rows.rows, vector_rows.rows);
  without_gil([&] { cosine_similarity(device, query_rows, vector_rows, out.view); });
  return out.array;
}

std::unique_ptr<FlatIndex> make_index(Device device, Metric metric, size_t dim) {
  std::unique_ptr<FlatIndex> index;
  without_gil([&] { index = std::make_unique<FlatIndex>(device, metric, dim); });
  return index;
}

size_t add(FlatIndex& index, const Array<float>& vectors) {
  const Rows rows = rows_of(vectors);
  size_t first = 0;
  without_gil([&] { first = index.add(rows); });
  return first;
}

py::tuple search(const FlatIndex& index, const Array<float>& queries, size_t k,
                 const std::optional<Array<bool>>& allowed) {
  const Rows rows = rows_of(queries);
  std::optional<Mask> mask;
  if (allowed) {
    mask = Mask{reinterpret_cast<const std::uint8_t*>(allowed->data()),
                static_cast<size_t>(allowed->size())};
  }
  Output<float> scores(rows.rows, k);
  Output<std::int64_t> ids(rows.rows, k);
  without_gil([&] { index.search(rows, mask, scores.view, ids.view); });
  return py::make_tuple(scores.array, ids.array);
}

}  // namespace
}  // namespace ck

PYBIND11_MODULE(_core, m) {
  py::register_local_exception_translator(ck::translate_error);
  // pybind11 loads NumPy's API at first use and drops the GIL to do it, in the way that
  // without_gil() exists to avoid. Import is a safe time.
  py::dtype::of<float>();

  m.def("default_gpu", ck::default_gpu);
  m.def("thread_count", ck::thread_count);
  m.def("instruction_sets", ck::cpu::instruction_sets);
  m.def("instruction_set", [] { return ck::cpu::instruction_set().name; });
  m.def("use_instruction_set", ck::cpu::use_instruction_set);
  m.def("cosine_similarity", ck::similarity);

  py::enum_<ck::Metric>(m, "Metric", py::module_local())
      .value("cosine", ck::Metric::cosine)
      .value("dot", ck::Metric::dot)
      .value("l2", ck::Metric::l2);

  py::class_<ck::FlatIndex>(m, "FlatIndex", py::module_local())
      .def(py::init(&ck::make_index))
      .def("__len__", &ck::FlatIndex::size)
      .def("add", ck::add)
      .def("search", ck::search);
}
