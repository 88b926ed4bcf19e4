#include "core/search.h"

#include "bindings/bindings.h"

namespace ck {
namespace {

template <class T>
using Host = py::array_t<T, py::array::c_style>;

Rows rows_of(const Host<float>& array) {
  return {array.data(), static_cast<size_t>(array.shape(0)), static_cast<size_t>(array.shape(1))};
}

template <class T>
struct Output {
  Output(size_t rows, size_t cols) : array({rows, cols}), view{array.mutable_data(), rows, cols} {}
  Host<T> array;
  Matrix<T> view;
};

Host<float> similarity(Device device, const Host<float>& queries, const Host<float>& vectors) {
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

size_t add(FlatIndex& index, const Host<float>& vectors) {
  const Rows rows = rows_of(vectors);
  size_t first = 0;
  without_gil([&] { first = index.add(rows); });
  return first;
}

py::tuple search(const FlatIndex& index, const Host<float>& queries, size_t k,
                 const std::optional<Host<bool>>& allowed) {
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

void bind_search(py::module_& m) {
  m.def("cosine_similarity", similarity);

  py::enum_<Metric>(m, "Metric", py::module_local())
      .value("cosine", Metric::cosine)
      .value("dot", Metric::dot)
      .value("l2", Metric::l2);

  py::class_<FlatIndex>(m, "FlatIndex", py::module_local())
      .def(py::init(&make_index))
      .def("__len__", &FlatIndex::size)
      .def("add", add)
      .def("search", search);
}

}  // namespace ck
