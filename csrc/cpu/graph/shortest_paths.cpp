// Shortest paths by near-far steps. Nodes whose distance fell wait in a pile, and each step expands
// the nearest part of it. Cutting by rank rather than by a fixed width suits any scale of weights,
// and a pile of a few nodes is taken in Dijkstra's order.
#include <functional>
#include <queue>
#include <thread>
#include <utility>

#include "cpu/graph/frontier.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

// Until the end, a predecessor's top bit says that its node is not in the pile. Sharing the word
// spares each update a cache miss.
constexpr Node kIdle = Node{1} << 31, kNobody = kNoNode & ~kIdle;

// The distance within which the pile's nodes have about two edges for each node in it, going by a
// sample. Taking fewer would spend the time on the pile, and more on edges that are relaxed again.
double near_limit(const ShortestPaths& work, const Node* pile, Index size) {
  constexpr Index kLeastSample = 32, kMostSample = 1024;
  if (size == 1) return kUnreached;
  struct Sampled {
    double distance;
    Node node;
  } sample[kMostSample];
  const Index count = std::min({size, kLeastSample + size / 256, kMostSample}), step = size / count;
  for (Index i = 0; i < count; ++i) sample[i] = {work.distances[pile[i * step]], pile[i * step]};
  std::sort(sample, sample + count, [](Sampled a, Sampled b) { return a.distance < b.distance; });
  Index last = 0;
  for (Index cost = 0; (cost += work.graph.out.degree(sample[last].node) + 3) < 2 * count;) ++last;
  return sample[last].distance;
}

// A distance and its predecessor change together. No node precedes itself, so that means "locked".
Node lock(Node* predecessors, Node node) {
  for (;; std::this_thread::yield()) {
    const Node old = atomically(predecessors[node]).exchange(node, std::memory_order_acquire);
    if (old != node) return old;
  }
}

struct Relaxer {
  static constexpr Index kRoom = 256;

  struct Offer {
    double distance;
    Node to, from;
  };

  const ShortestPaths& work;
  Node* pile;
  alignas(64) std::atomic<Index> size;  // Apart from what threads only read.
  std::atomic<bool> flat{false};

  // Offers are collected first, so that the cache misses of many overlap.
  template <bool kShared>
  void relax(const Node* nodes, Index count) {
    Offer offers[kRoom];
    Index held = 0;
    Appender found(pile, size);
    const GraphView graph = work.graph;
    double* const distances = work.distances;
    each_list(graph.out, graph.weights, nodes, count, [&](Node from, Edge edge, Edge end) {
      const double start = atomically(distances[from]).load(kRelaxed);
      for (; edge < end; ++edge) {
        const double distance = start + graph.weights[edge];
        const Node to = graph.out.ends[edge];
        prefetch(distances + to);
        offers[held++] = {distance, to, distance > start ? from : kNobody};
        if (held == kRoom) settle<kShared>(offers, std::exchange(held, 0), found);
      }
    });
    settle<kShared>(offers, held, found);
  }

  template <bool kShared>
  void settle(const Offer* offers, Index count, Appender& found) {
    double* const distances = work.distances;
    Node* const predecessors = work.predecessors;
    Offer kept[kRoom];
    Index good = 0;
    for_each_where(
        count,
        [&](Index i) {
          return offers[i].distance <= atomically(distances[offers[i].to]).load(kRelaxed);
        },
        [&](Index i) {
          prefetch(predecessors + offers[i].to);
          kept[good++] = offers[i];
        });
    for (Index i = 0; i < good; ++i) {
      const auto [distance, to, from] = kept[i];
      if (distance == kUnreached) continue;
      if (from == kNobody) flat.store(true, kRelaxed);
      Node word = kShared ? lock(predecessors, to) : predecessors[to];
      if (distance < distances[to]) {
        atomically(distances[to]).store(distance, kRelaxed);
        if (word & kIdle) found.push(to);
        word = from;
      } else if (distance == distances[to]) {
        word = std::min(word, from | (word & kIdle));
      }
      atomically(predecessors[to]).store(word, std::memory_order_release);
    }
  }
};

// Empties the pile in Dijkstra's order, which expands each node once.
void finish_in_order(Relaxer& relaxer) {
  const ShortestPaths& work = relaxer.work;
  using Entry = std::pair<double, Node>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap;
  for (;; check_interrupt()) {
    std::for_each_n(relaxer.pile, relaxer.size.exchange(0, kRelaxed), [&](Node node) {
      work.predecessors[node] |= kIdle;
      heap.emplace(work.distances[node], node);
    });
    if (heap.empty()) return;
    const auto [distance, node] = heap.top();
    heap.pop();
    if (distance == work.distances[node]) relaxer.relax<false>(&node, 1);
  }
}

}  // namespace

std::optional<bool> Cpu::shortest_paths(const ShortestPaths& work) {
  const GraphView graph = work.graph;
  const Pooled<Node> pile(*this, graph.nodes), nearest(*this, graph.nodes);
  Node* const predecessors = work.predecessors;
  double* const distances = work.distances;
  Relaxer relaxer{work, pile.data(), {work.source_count}};

  std::copy_n(work.sources, work.source_count, pile.data());
  for (Index i = 0; i < work.source_count; ++i) distances[pile[i]] = 0;
  // Where long edges keep losing to paths of many short ones, steps would take quadratic time.
  Index budget = 8 * (graph.nodes + graph.edges);
  for (std::atomic<Index>& size = relaxer.size; size > 0 && budget > 0;) {
    check_interrupt();
    const double limit = near_limit(work, pile.data(), size);
    Index taken = 0, left = size;
    for_each_where(
        left,
        [&](Index i) {
          prefetch(distances + pile[i < 64 ? 0 : i - 64]);
          return distances[pile[i]] <= limit;
        },
        [&](Index i) {
          prefetch(graph.out.offsets + pile[i]);
          predecessors[pile[i]] |= kIdle;
          nearest[taken++] = pile[i];
          pile[i] = pile[--left];
        });
    size.store(left, kRelaxed);
    const Index edges = count_edges(graph.out, nearest.data(), taken);
    budget -= left + taken + edges;
    share_frontier(nearest.data(), taken, edges, [&](const Node* nodes, Index count, auto shared) {
      relaxer.relax<decltype(shared)::value>(nodes, count);
    });
  }
  finish_in_order(relaxer);
  std::transform(predecessors, predecessors + graph.nodes, predecessors,
                 [](Node word) { return word == kNoNode ? word : word & ~kIdle; });
  return relaxer.flat;
}

}  // namespace ck::cpu
