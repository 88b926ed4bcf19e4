// A graph on one device, and the searches over it. Results are on the host.
#pragma once

#include <optional>
#include <tuple>

#include "core/graph/traversal.h"

namespace ck {

// Compressed rows, as in Adjacency. `weights` has no storage where each edge counts as 1.
struct EdgeLists {
  Pooled<Edge> offsets;
  Pooled<Node> ends;
  Pooled<double> weights;

  EdgeLists on(Backend& backend) const {
    return {offsets.on(backend), ends.on(backend), weights.on(backend)};
  }
};

// It never changes, so threads may share it.
class Graph {
 public:
  // The arrays are on the host, and have one axis.
  Graph(Backend& backend, const Array& sources, const Array& targets,
        const std::optional<Array>& weights, std::optional<Index> nodes, bool directed);

  Index nodes() const { return out_.offsets.size() - 1; }
  const EdgeLists& out() const { return out_; }
  double typical_weight() const { return typical_weight_; }

  // Ready for work on the current stream.
  GraphView view() const;

  // Checks ids on the host, and returns each once, also on the host.
  Pooled<Node> distinct_nodes(const Array& ids) const;

  Backend& backend;

 private:
  EdgeLists out_, in_;
  double typical_weight_ = 1;
};

// The depths and predecessors of a breadth-first walk that has not started.
struct Marks {
  explicit Marks(const Graph& graph);

  Bfs bfs_from(const Graph& graph, const Pooled<Node>& sources) const;

  Pooled<std::int32_t> depths;
  Pooled<Node> predecessors;
};

// int32 depths or float64 distances, and int32 predecessors.
std::pair<Array, Array> bfs(const Graph& graph, const Array& sources);
std::pair<Array, Array> shortest_paths(const Graph& graph, const Array& sources);

struct SemanticQuery {
  Array embeddings;  // Two axes, on any device.
  Array query;       // One axis, on the host.
  Array sources;
  Index k, max_hops;
  float min_similarity;
  bool with_predecessors;
};

// float32 scores, int64 nodes, and int32 predecessors.
std::tuple<Array, Array, std::optional<Array>> semantic_search(const Graph& graph,
                                                               const SemanticQuery& search);

}  // namespace ck
