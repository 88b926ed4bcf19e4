// Shortest paths, by hops and by weight.
#include "core/gpu.h"
#include "core/graph.h"

namespace ck {
namespace {

template <class T>
Array result(const Pooled<T>& values, DType dtype = DType::int32) {
  return values.on(cpu::backend()).as_array(dtype);
}

}  // namespace

Marks::Marks(const Graph& graph)
    : depths(graph.backend, graph.nodes()), predecessors(graph.backend, graph.nodes()) {
  depths.fill_words(kUnseen);
  predecessors.fill_words(kNoNode);
}

Levels Marks::levels(const Graph& graph, const Pooled<Node>& sources) const {
  Levels work{};
  work.graph = graph.view();
  work.sources = sources.data();
  work.source_count = sources.size();
  work.last_depth = std::numeric_limits<std::int32_t>::max();
  work.depths = depths.data();
  work.predecessors = predecessors.data();
  return work;
}

std::pair<Array, Array> bfs(const Graph& graph, const Array& sources) {
  const Range range("cukernels.bfs");
  const Pooled<Node> starts = graph.distinct_nodes(sources).on(graph.backend);
  const Marks marks(graph);
  Levels work = marks.levels(graph, starts);
  work.may_go_bottom_up = true;
  walk_levels(graph.backend, work);
  return {result(marks.depths), result(marks.predecessors)};
}

std::pair<Array, Array> shortest_paths(const Graph& graph, const Array& sources) {
  const Range range("cukernels.shortest_paths");
  if (graph.out().weights.size() == 0) {
    const auto [depths, predecessors] = bfs(graph, sources);
    const Pooled<double> distances(cpu::backend(), graph.nodes());
    const auto* hops = reinterpret_cast<const std::int32_t*>(depths.data);
    std::transform(hops, hops + graph.nodes(), distances.begin(),
                   [](std::int32_t depth) { return depth == kUnseen ? kUnreached : depth; });
    return {result(distances, DType::float64), predecessors};
  }

  Backend& backend = graph.backend;
  const Pooled<Node> starts = graph.distinct_nodes(sources).on(backend);
  const Pooled<double> distances(backend, graph.nodes());
  fill(distances.as_array(DType::float64), &kUnreached);
  const Marks marks(graph);
  const Distances work{graph.view(),           starts.data(),    starts.size(),
                       graph.typical_weight(), distances.data(), marks.predecessors.data()};
  if (backend.device ? cuda::find_distances(backend, work) : cpu::find_distances(work)) {
    // Walking along the flat edges joins the other nodes to the tree, and cannot close a cycle.
    Levels flat = marks.levels(graph, starts);
    flat.distances = distances.data();
    walk_levels(backend, flat);
  }
  return {result(distances, DType::float64), result(marks.predecessors)};
}

}  // namespace ck
