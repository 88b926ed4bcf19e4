// Graphs and reasoning.
#include "bindings/bindings.h"
#include "core/graph/graph.h"
#include "core/reasoning/inference.h"

namespace ck {
namespace {

std::unique_ptr<Graph> make_graph(Backend& backend, const Array& sources, const Array& targets,
                                  const py::object& weights, std::optional<Index> nodes,
                                  bool directed) {
  std::optional<Array> lengths;
  if (!weights.is_none()) lengths = *array_in(weights.ptr());
  return unlocked(
      [&] { return std::make_unique<Graph>(backend, sources, targets, lengths, nodes, directed); });
}

// On the graph's device. The unsigned offsets pose as int32.
std::tuple<Array, Array, std::optional<Array>> edge_lists(const Graph& graph) {
  const auto& [offsets, ends, weights] = graph.out();
  return {offsets.as_array(), ends.as_array(),
          weights.size() > 0 ? std::optional(weights.as_array(DType::float64)) : std::nullopt};
}

auto from_sources(std::pair<Array, Array> (*search)(const Graph&, const Array&)) {
  return [search](const Graph& graph, const Array& sources) {
    return unlocked([&] { return search(graph, sources); });
  };
}

auto search_semantically(const Graph& graph, const Array& embeddings, const Array& query,
                         const Array& sources, Index k, Index max_hops, float min_similarity,
                         bool with_predecessors) {
  const SemanticQuery search{embeddings, query,          sources,          k,
                             max_hops,   min_similarity, with_predecessors};
  return unlocked([&] { return semantic_search(graph, search); });
}

// Each rule is its head, followed by its body.
Array apply_rules(Backend& backend, const Array& given,
                  const std::vector<std::vector<Pattern>>& patterns, Index max_triples) {
  std::vector<Rule> rules;
  for (const auto& rule : patterns) rules.push_back({rule[0], {rule.begin() + 1, rule.end()}});
  return unlocked([&] { return infer(backend, given, rules, max_triples); });
}

}  // namespace

void bind_graphs(py::module_& m) {
  py::class_<Graph>(m, "Graph", py::module_local())
      .def(py::init(&make_graph))
      .def("__len__", &Graph::nodes)
      .def("edge_lists", edge_lists)
      .def("bfs", from_sources(bfs))
      .def("shortest_paths", from_sources(shortest_paths))
      .def("semantic_search", search_semantically);
  m.def("infer", apply_rules);
}

}  // namespace ck
