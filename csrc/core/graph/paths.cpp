// Shortest paths, by hops and by weight.
#include "core/graph/graph.h"
#include "core/runtime/nvtx.h"

namespace ck {
namespace {

template <class T>
Array result(const Pooled<T>& values, DType dtype = DType::int32) {
  return values.on(cpu::backend()).as_array(dtype);
}

// Does on the CPU what a GPU gave up on, and leaves the answers on the GPU.
bool find_on_host(const Graph& graph, const Pooled<Node>& sources, const Pooled<double>& distances,
                  const Pooled<Node>& predecessors) {
  const NvtxRange range("cukernels.shortest_paths.cpu");
  Backend& host = cpu::backend();
  const Pooled<Edge> offsets = graph.out().offsets.on(host);
  const Pooled<Node> ends = graph.out().ends.on(host), starts = sources.on(host);
  const Pooled<double> weights = graph.out().weights.on(host), found(host, graph.nodes());
  const Pooled<Node> before(host, graph.nodes());
  std::fill(found.begin(), found.end(), kUnreached);
  before.fill_words(kNoNode);
  const GraphView view{
      graph.nodes(), ends.size(), {offsets.data(), ends.data()}, {}, weights.data()};
  const bool flat = *host.shortest_paths(
      {view, starts.data(), starts.size(), graph.typical_weight(), found.data(), before.data()});
  found.copy_to(distances);
  before.copy_to(predecessors);
  return flat;
}

}  // namespace

Marks::Marks(const Graph& graph)
    : depths(graph.backend, graph.nodes()), predecessors(graph.backend, graph.nodes()) {
  depths.fill_words(kUnseen);
  predecessors.fill_words(kNoNode);
}

Bfs Marks::bfs_from(const Graph& graph, const Pooled<Node>& sources) const {
  Bfs work{};
  work.graph = graph.view();
  work.sources = sources.data();
  work.source_count = sources.size();
  work.last_depth = std::numeric_limits<std::int32_t>::max();
  work.depths = depths.data();
  work.predecessors = predecessors.data();
  return work;
}

std::pair<Array, Array> bfs(const Graph& graph, const Array& sources) {
  const NvtxRange range("cukernels.bfs");
  const Pooled<Node> starts = graph.distinct_nodes(sources).on(graph.backend);
  const Marks marks(graph);
  Bfs work = marks.bfs_from(graph, starts);
  work.may_go_bottom_up = true;
  graph.backend.bfs(work);
  return {result(marks.depths), result(marks.predecessors)};
}

std::pair<Array, Array> shortest_paths(const Graph& graph, const Array& sources) {
  const NvtxRange range("cukernels.shortest_paths");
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
  const ShortestPaths work{graph.view(),           starts.data(),    starts.size(),
                           graph.typical_weight(), distances.data(), marks.predecessors.data()};
  const std::optional<bool> has_flat = backend.shortest_paths(work);
  if (has_flat ? *has_flat : find_on_host(graph, starts, distances, marks.predecessors)) {
    // Walking along the flat edges joins the other nodes to the tree, and cannot close a cycle.
    Bfs flat = marks.bfs_from(graph, starts);
    flat.distances = distances.data();
    backend.bfs(flat);
  }
  return {result(distances, DType::float64), result(marks.predecessors)};
}

}  // namespace ck
