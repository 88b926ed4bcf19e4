// Checks edges, and sorts them into lists on the host.
#include "core/graph/graph.h"

#include <cstdio>
#include <numeric>
#include <vector>

#include "core/runtime/interrupt.h"
#include "core/runtime/nvtx.h"

namespace ck {
namespace {

using std::to_string;

constexpr Index kMaxNodes = std::numeric_limits<std::int32_t>::max();
constexpr Index kMaxEdges = std::numeric_limits<Edge>::max();

void check_now_and_then(Index step) {
  if (step % (1 << 16) == 0) check_interrupt();
}

template <class T>
struct Column {
  explicit Column(const Array& array)
      : data(array.data), dtype(array.dtype), stride(array.strides[0]) {}
  T operator[](Index at) const { return element<T>(data, dtype, at * stride); }

  const void* data;
  DType dtype;
  Index stride;
};

struct EdgeArrays {
  Column<Index> sources, targets;
  std::optional<Column<double>> weights;
  Index count;

  double weight(Index edge) const { return weights ? (*weights)[edge] : 1; }

  [[noreturn]] void refuse(Index edge, const std::string& problem) const {
    throw std::invalid_argument("edge " + to_string(edge) + " (" + to_string(sources[edge]) +
                                " -> " + to_string(targets[edge]) + ") " + problem);
  }

  // Returns the number of nodes.
  Index check(std::optional<Index> nodes) const {
    const Index bound = nodes.value_or(kMaxNodes);
    Index highest = -1;
    for (Index edge = 0; edge < count; ++edge) {
      check_now_and_then(edge);
      const Index from = sources[edge], to = targets[edge];
      highest = std::max({highest, from, to});
      if (from < 0 || to < 0 || highest >= bound) {
        refuse(edge, "has an id out of range: " +
                         (nodes ? "the graph has " + to_string(bound)
                                : "a graph has at most " + to_string(bound)) +
                         " nodes. Number them from 0, without large gaps.");
      }
      if (!(weight(edge) >= 0)) {
        char text[32] = "NaN";
        if (weight(edge) < 0) std::snprintf(text, sizeof text, "%g", weight(edge));
        refuse(edge, "has the weight " + std::string(text) +
                         ". Weights are lengths, and cannot be negative or NaN.");
      }
    }
    return nodes.value_or(highest + 1);
  }
};

// A stable counting sort. each_edge(add) calls add(from, to, weight) for every edge.
template <class EachEdge>
EdgeLists sort_edges(Index nodes, bool weighted, const EachEdge& each_edge) {
  Backend& host = cpu::backend();
  // Each place moves on as its list is filled, and ends as the start of the next list.
  const Pooled<Edge> places(host, nodes + 2);
  places.fill_words(0);
  each_edge([&](Index from, Index, double) { ++places[from + 2]; });
  std::partial_sum(places.begin(), places.end(), places.begin());
  EdgeLists lists{places.slice(0, nodes + 1), {host, places[nodes + 1]}, {}};
  if (weighted) lists.weights = {host, lists.ends.size()};
  each_edge([&](Index from, Index to, double weight) {
    const Edge edge = places[from + 1]++;
    lists.ends[edge] = static_cast<Node>(to);
    if (weighted) lists.weights[edge] = weight;
  });
  return lists;
}

// Each list of the result is in order of id.
EdgeLists reverse(const EdgeLists& lists, bool weighted) {
  const Index nodes = lists.offsets.size() - 1;
  return sort_edges(nodes, weighted, [&](const auto& add) {
    for (Index node = 0; node < nodes; ++node) {
      check_now_and_then(node);
      for (Edge edge = lists.offsets[node], end = lists.offsets[node + 1]; edge < end; ++edge) {
        add(lists.ends[edge], node, weighted ? lists.weights[edge] : 1);
      }
    }
  });
}

// The median of a sample, which a few huge weights do not move.
double median_weight(const Pooled<double>& weights) {
  std::vector<double> sample;
  for (Index edge = 0; edge < weights.size(); edge += weights.size() / 1024 | 1) {
    if (weights[edge] > 0 && weights[edge] < kUnreached) sample.push_back(weights[edge]);
  }
  std::sort(sample.begin(), sample.end());
  return sample.empty() ? 1 : sample[sample.size() / 2];
}

}  // namespace

Graph::Graph(Backend& backend, const Array& sources, const Array& targets,
             const std::optional<Array>& weights, std::optional<Index> nodes, bool directed)
    : backend(backend) {
  const NvtxRange range("cukernels.Graph");
  const EdgeArrays edges{Column<Index>(sources), Column<Index>(targets),
                         std::optional<Column<double>>(weights), sources.size()};
  if (targets.size() != edges.count || (weights && weights->size() != edges.count)) {
    throw std::invalid_argument("there are " + to_string(edges.count) + " sources, " +
                                to_string(targets.size()) + " targets" +
                                (weights ? " and " + to_string(weights->size()) + " weights" : "") +
                                ". Pass one of each for every edge.");
  }
  if (nodes.value_or(0) > kMaxNodes || edges.count > kMaxEdges / (directed ? 1 : 2)) {
    throw std::invalid_argument("a graph has at most " + to_string(kMaxNodes) + " nodes and " +
                                to_string(kMaxEdges) +
                                " edges, an undirected one counting twice. Split it up.");
  }
  const bool weighted = weights.has_value();
  EdgeLists out = sort_edges(edges.check(nodes), weighted, [&](const auto& add) {
    for (Index edge = 0; edge < edges.count; ++edge) {
      check_now_and_then(edge);
      const Index from = edges.sources[edge], to = edges.targets[edge];
      if (from == to) continue;  // A loop is on no shortest path.
      const double weight = edges.weight(edge);
      add(from, to, weight);
      if (!directed) add(to, from, weight);
    }
  });
  if (!directed) out = reverse(out, weighted);
  typical_weight_ = median_weight(out.weights);
  out_ = out.on(backend);
  in_ = directed ? reverse(out, false).on(backend) : out_;
}

GraphView Graph::view() const {
  return {nodes(),
          out_.ends.size(),
          {out_.offsets.read(), out_.ends.read()},
          {in_.offsets.read(), in_.ends.read()},
          out_.weights.read()};
}

Pooled<Node> Graph::distinct_nodes(const Array& ids) const {
  if (ids.size() == 0) throw std::invalid_argument("there is no source. Pass at least one node.");
  const Pooled<Node> found(cpu::backend(), ids.size());
  for (Index i = 0; i < ids.size(); ++i) {
    const Index id = Column<Index>(ids)[i];
    if (id < 0 || id >= nodes()) {
      throw std::invalid_argument("source " + to_string(id) + " is out of range: the graph has " +
                                  to_string(nodes()) + " nodes, numbered from 0.");
    }
    found[i] = static_cast<Node>(id);
  }
  std::sort(found.begin(), found.end());
  return found.slice(0, std::unique(found.begin(), found.end()) - found.begin());
}

}  // namespace ck
