#include "core/search/search.h"
#include "bindings/bindings.h"
#include "core/search/flat_rows.h"
#include "core/search/pq_rows.h"
#include "core/search/training.h"
#include "cuda/entry_points.h"

namespace ck {
namespace {

template <class T>
using Host = py::array_t<T, py::array::c_style>;

using OwnIds = std::optional<Host<Id>>;

std::optional<Array> array_or_none(py::handle object) {
  const Array* const array = array_in(object.ptr());
  return array ? std::optional(*array) : std::nullopt;
}

// Rows of `code_bytes()` that work(rows, data) fills.
template <class Work>
Host<std::uint8_t> codes_from(const IndexRows& rows, size_t count, const Work& work) {
  const auto& pq = static_cast<const PqRows&>(rows);
  Host<std::uint8_t> codes({count, pq.subspaces.code_bytes()});
  std::uint8_t* const data = codes.mutable_data();
  without_gil([&] { work(pq, data); });
  return codes;
}

template <class Make>
std::unique_ptr<SearchIndex> index_of(const Make& make_rows) {
  return unlocked([&] { return std::make_unique<SearchIndex>(make_rows()); });
}

void bind_snapshot(py::module_& m) {
  py::class_<Snapshot>(m, "Snapshot", py::module_local())
      .def("__len__", [](const Snapshot& self) { return self.list.size; })
      .def_readonly("next_id", &Snapshot::next_id)
      .def("is_numbered",
           [](const Snapshot& self) { return unlocked([&] { return self.is_numbered(); }); })
      .def("ids",
           [](const Snapshot& self, size_t first, size_t count) {
             const std::vector<Id> ids = unlocked([&] { return self.ids(first, count); });
             return Host<Id>(ids.size(), ids.data());
           })
      .def("vectors",
           [](const Snapshot& self, size_t first, size_t count) {
             return unlocked([&] { return self.rows->vectors(self.list.part(first, count)); });
           })
      .def("codes", [](const Snapshot& self, size_t first, size_t count) {
        return codes_from(*self.rows, count, [&](const PqRows& pq, std::uint8_t* out) {
          pq.read_codes(self.list.part(first, count), out);
        });
      });
}

void bind_pq(py::module_& m, py::class_<SearchIndex>& index) {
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

  m.def("pq_index", [](Backend& backend, Metric metric, size_t subspaces,
                       const Host<float>& codebook, size_t rerank, size_t capacity) {
    const Subspaces cut{static_cast<size_t>(codebook.shape(0)), subspaces};
    const float* const data = codebook.data();
    return index_of([&] {
      const auto rows = std::make_shared<PqRows>(backend, metric, cut, data, rerank);
      rows->make_room(0, capacity);
      return rows;
    });
  });
  index
      .def("encode",
           [](const SearchIndex& self, const Array& vectors) {
             return codes_from(
                 *self.rows(), vectors.shape[0],
                 [&](const PqRows& pq, std::uint8_t* out) { pq.encode(vectors, out); });
           })
      .def("restore", [](SearchIndex& self, const Host<std::uint8_t>& codes, py::handle vectors,
                         const OwnIds& ids) {
        const std::optional<Array> kept = array_or_none(vectors);
        const size_t count = codes.shape(0);
        const std::uint8_t* const data = codes.data();
        const Id* const own = ids ? ids->data() : nullptr;
        without_gil([&] {
          self.extend(own, count, [&](IndexRows& rows, size_t start) {
            static_cast<PqRows&>(rows).restore(start, count, data, kept);
          });
        });
      });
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

  bind_snapshot(m);
  py::class_<SearchIndex> index(m, "SearchIndex", py::module_local());
  index
      .def("__len__", [](const SearchIndex& self) { return unlocked([&] { return self.size(); }); })
      .def("streamed", [](const SearchIndex& self) { return self.rows()->streamed(); })
      .def("raise_next_id",
           [](SearchIndex& self, std::uint64_t next) { self.rows()->ids.raise_next(next); })
      .def("add",
           [](SearchIndex& self, const Array& vectors, const OwnIds& ids, bool prepared,
              bool lasting) {
             const Id* const own = ids ? ids->data() : nullptr;
             return unlocked([&] { return self.add(vectors, own, prepared, lasting); });
           })
      .def("remove",
           [](SearchIndex& self, const Host<Id>& ids) {
             const Id* const data = ids.data();
             const size_t count = ids.size();
             return unlocked([&] { return self.remove(data, count); });
           })
      .def("pick",
           [](const SearchIndex& self, const Host<Id>& ids) {
             const Id* const data = ids.data();
             const size_t count = ids.size();
             return unlocked([&] { return self.pick(data, count); });
           })
      .def("snapshot",
           [](const SearchIndex& self) { return unlocked([&] { return self.snapshot(); }); })
      .def("copy",
           [](const SearchIndex& self, Backend& target) {
             return index_of([&] { return self.snapshot().copy(target); });
           })
      .def("search", [](const SearchIndex& self, const Array& queries, size_t k, py::handle mask) {
        const std::optional<Array> allowed = array_or_none(mask);
        return unlocked([&] { return self.search(queries, k, allowed); });
      });

  m.def("flat_index", [](Backend& backend, Metric metric, size_t dim, DType dtype) {
    return index_of([&] { return std::make_shared<FlatRows>(backend, metric, dim, dtype); });
  });
  bind_pq(m, index);
}

}  // namespace ck
