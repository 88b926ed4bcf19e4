#include "bindings/bindings.h"
#include "core/search/flat_index.h"
#include "core/search/pq_index.h"
#include "core/search/training.h"
#include "cuda/entry_points.h"

namespace ck {
namespace {

template <class T>
using Host = py::array_t<T, py::array::c_style>;

// Rows of `code_bytes()` that work(data) fills.
template <class Work>
Host<std::uint8_t> codes_from(const PqIndex& index, size_t count, const Work& work) {
  Host<std::uint8_t> codes({count, index.subspaces.code_bytes()});
  std::uint8_t* const data = codes.mutable_data();
  without_gil([&] { work(data); });
  return codes;
}

template <class Kind>
Array read(const Kind& index, size_t first, size_t count) {
  return unlocked([&] { return index.read(first, count); });
}

void bind_pq(py::module_& m) {
  py::class_<Training>(m, "Training", py::module_local())
      .def(py::init([](Backend& backend, const Array& vectors, Metric metric, size_t subspaces,
                       std::uint64_t seed) {
        return unlocked(
            [&] { return std::make_unique<Training>(backend, vectors, metric, subspaces, seed); });
      }))
      .def("step", [](Training& self) { return unlocked([&] { return self.step(); }); })
      .def("codebook", [](const Training& self) {
        return Host<float>({self.codebook().size() / kCentroids, kCentroids},
                           self.codebook().data());
      });

  py::class_<PqIndex, SearchIndex>(m, "PqIndex", py::module_local())
      .def(py::init([](Backend& backend, Metric metric, size_t subspaces,
                       const Host<float>& codebook, size_t rerank) {
        const Subspaces cut{static_cast<size_t>(codebook.shape(0)), subspaces};
        const float* const data = codebook.data();
        return unlocked(
            [&] { return std::make_unique<PqIndex>(backend, metric, cut, data, rerank); });
      }))
      .def("reserve",
           [](PqIndex& self, size_t count) { without_gil([&] { self.reserve(count); }); })
      .def("encode",
           [](const PqIndex& self, const Array& vectors) {
             return codes_from(self, vectors.shape[0],
                               [&](std::uint8_t* out) { self.encode(vectors, out); });
           })
      .def("restore",
           [](PqIndex& self, const Host<std::uint8_t>& codes, py::handle vectors) {
             const Array* const kept = array_in(vectors.ptr());
             const size_t count = codes.shape(0);
             const std::uint8_t* const data = codes.data();
             without_gil(
                 [&] { self.restore(count, data, kept ? std::optional(*kept) : std::nullopt); });
           })
      .def("read_codes",
           [](const PqIndex& self, size_t first, size_t count) {
             return codes_from(self, count,
                               [&](std::uint8_t* out) { self.read_codes(first, count, out); });
           })
      .def("read", read<PqIndex>);
}

}  // namespace

void bind_search(py::module_& m) {
  m.def("use_search_path", cuda::use_search_path);
  m.def("cosine_similarity", [](Backend& backend, const Array& queries, const Array& vectors) {
    return unlocked([&] { return cosine_similarity(backend, queries, vectors); });
  });

  py::enum_<Metric>(m, "Metric", py::module_local())
      .value("cosine", Metric::cosine)
      .value("dot", Metric::dot)
      .value("l2", Metric::l2);

  py::class_<Mask>(m, "Mask", py::module_local())
      .def(py::init([](Backend& backend, std::uintptr_t address, size_t size, py::handle owner) {
        auto* const data = reinterpret_cast<std::uint8_t*>(address);
        return Mask{backend.borrow(data, keep_alive(owner.ptr())), data, size};
      }));

  py::class_<SearchIndex>(m, "SearchIndex", py::module_local())
      .def("__len__", &SearchIndex::size)
      .def("add",
           [](SearchIndex& self, const Array& vectors, bool prepared, bool lasting) {
             return unlocked([&] { return self.add(vectors, prepared, lasting); });
           })
      .def("search", [](const SearchIndex& self, const Array& queries, size_t k,
                        const std::optional<Mask>& mask) {
        return unlocked([&] { return self.search(queries, k, mask); });
      });

  py::class_<FlatIndex, SearchIndex>(m, "FlatIndex", py::module_local())
      .def(py::init([](Backend& backend, Metric metric, size_t dim, DType dtype) {
        return unlocked([&] { return std::make_unique<FlatIndex>(backend, metric, dim, dtype); });
      }))
      .def("streamed", &FlatIndex::streamed)
      .def("read", read<FlatIndex>);

  bind_pq(m);
}

}  // namespace ck
