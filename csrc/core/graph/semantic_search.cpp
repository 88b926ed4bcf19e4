// Each hop is taken where the graph is, and its nodes are scored where the embeddings are. Only
// the ids and scores of those nodes pass between devices.
#include "core/graph/graph.h"
#include "core/runtime/interrupt.h"
#include "core/runtime/nvtx.h"
#include "core/search/ranking.h"

namespace ck {
namespace {

using std::to_string;

class Scorer {
 public:
  Scorer(const Array& embeddings, const Array& query) : embeddings_(embeddings) {
    if (embeddings.shape[1] != query.size()) {
      throw std::invalid_argument("the query has dimension " + to_string(query.size()) +
                                  ", but the embeddings have dimension " +
                                  to_string(embeddings.shape[1]) + ". Embed both alike.");
    }
    const Pooled<float> values(cpu::backend(), query.size());
    copy_into(values.as_array(DType::float32), query);
    for (const double value : values) squares_ += value * value;
    if (!std::isfinite(squares_)) {
      throw std::invalid_argument("the query holds NaN or infinity. Pass finite float32 values.");
    }
    query_ = values.on(embeddings.backend());
  }

  // The scores are on the host.
  Pooled<float> operator()(const Pooled<Node>& nodes) const {
    Backend& backend = embeddings_.backend();
    const Pooled<Node> rows = nodes.on(backend);
    const Pooled<float> scores(backend, rows.size());
    embeddings_.storage->use(Access::read);
    const Cosines work{embeddings_.data,
                       embeddings_.dtype,
                       embeddings_.strides[0],
                       embeddings_.strides[1],
                       query_.size(),
                       query_.data(),
                       squares_,
                       rows.data(),
                       rows.size(),
                       scores.data()};
    backend.cosines(work);
    return scores.on(cpu::backend());
  }

 private:
  const Array& embeddings_;
  Pooled<float> query_;
  double squares_ = 0;
};

void check_scores(const Pooled<Node>& nodes, const Pooled<float>& scores) {
  Node lowest = kNoNode;
  for (Index i = 0; i < nodes.size(); ++i) {
    if (std::isnan(scores[i])) lowest = std::min(lowest, nodes[i]);
  }
  if (lowest == kNoNode) return;
  throw std::invalid_argument("row " + to_string(lowest) +
                              " of embeddings holds NaN or infinity. Pass finite float32 values.");
}

// The walk also marked the nodes that it met and did not enter.
Array predecessors_of(const Pooled<Key>& entered, const Marks& marks) {
  const Pooled<Node> marked = marks.predecessors.on(cpu::backend());
  const Pooled<Node> kept(cpu::backend(), marked.size());
  kept.fill_words(kNoNode);
  for (const Key key : entered) kept[key_id(key)] = marked[key_id(key)];
  return kept.as_array();
}

}  // namespace

std::tuple<Array, Array, std::optional<Array>> semantic_search(const Graph& graph,
                                                               const SemanticQuery& search) {
  const NvtxRange range("cukernels.semantic_search");
  Backend& host = cpu::backend();
  if (search.embeddings.shape[0] != graph.nodes()) {
    throw std::invalid_argument("embeddings has " + to_string(search.embeddings.shape[0]) +
                                " rows, but the graph has " + to_string(graph.nodes()) +
                                " nodes. Pass one row for each node.");
  }
  Pooled<Node> met = graph.distinct_nodes(search.sources);
  const Scorer score(search.embeddings, search.query);
  check_shape({search.k});
  const Pooled<std::int64_t> best_nodes(host, search.k);
  const Pooled<float> best_scores(host, search.k);
  const Marks marks(graph);
  Pooled<Key> entered;
  Index count = 0;

  for (std::int32_t hop = 0; met.size() > 0; ++hop) {
    check_interrupt();
    const Pooled<float> scores = score(met);
    met = met.on(host);
    check_scores(met, scores);
    entered.reserve(host, count + met.size(), count);
    Index passed = 0;
    for (Index i = 0; i < met.size(); ++i) {
      if (hop > 0 && scores[i] < search.min_similarity) continue;
      entered[count++] = make_key(Score::dot, scores[i], met[i]);
      met[passed++] = met[i];
    }
    if (hop == search.max_hops || passed == 0) break;
    const Pooled<Node> frontier = met.slice(0, passed).on(graph.backend);
    Bfs work = marks.bfs_from(graph, frontier);
    work.first_depth = hop;
    work.last_depth = hop + 1;
    met = graph.backend.bfs(work);
  }

  entered = entered.slice(0, count);
  std::partial_sort(entered.begin(), entered.begin() + std::min(search.k, count), entered.end());
  for (Index i = 0; i < search.k; ++i) {
    best_scores[i] = i < count ? key_score(Score::dot, entered[i]) : -INFINITY;
    best_nodes[i] = i < count ? std::int64_t{key_id(entered[i])} : -1;
  }
  return {best_scores.as_array(DType::float32), best_nodes.as_array(DType::int64),
          search.with_predecessors ? std::optional(predecessors_of(entered, marks)) : std::nullopt};
}

}  // namespace ck
