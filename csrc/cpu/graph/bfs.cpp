// Breadth-first search that turns bottom-up while the frontier is large (Beamer's method).
#include "cpu/graph/frontier.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr Index kPiece = 1 << 12, kAhead = 16;  // Nodes, going bottom-up.

// The levels lie one after another in the queue, and the frontier is [first, last).
struct Walk {
  const Bfs& work;
  Pooled<Node> queue{backend(), work.graph.nodes};
  Index first = 0, last = 0;
  alignas(64) std::atomic<Index> size{0};  // Apart from what threads only read.

  void seed() {
    Appender found(queue.data(), size);
    const auto start_at = [&](Node node) {
      work.depths[node] = work.first_depth;
      found.push(node);
    };
    std::for_each_n(work.sources, work.source_count, start_at);
    for (Node node = 0; work.distances && node < work.graph.nodes; ++node) {
      if (work.predecessors[node] != kNoNode) start_at(node);
    }
  }

  template <bool kShared>
  void top_down(const Node* nodes, Index count, std::int32_t depth) {
    Appender found(queue.data(), size);
    const Adjacency out = work.graph.out;
    std::int32_t* const depths = work.depths;
    each_list(out, nullptr, nodes, count, [&](Node from, Edge edge, Edge end) {
      for (; edge < end; ++edge) {
        const Node to = out.ends[edge];
        std::int32_t seen = atomically(depths[to]).load(kRelaxed);
        if ((seen != kUnseen && seen != depth) || !work.may_follow(from, edge, to)) continue;
        if constexpr (kShared) {
          if (seen == kUnseen && atomically(depths[to]).compare_exchange_strong(seen, depth)) {
            found.push(to);
          }
          std::atomic<Node>& predecessor = atomically(work.predecessors[to]);
          Node old = predecessor.load(kRelaxed);
          while (from < old && !predecessor.compare_exchange_weak(old, from)) continue;
        } else {
          if (seen == kUnseen) found.push(to);
          depths[to] = depth;
          work.predecessors[to] = std::min(work.predecessors[to], from);
        }
      }
    });
  }

  void bottom_up(std::int32_t depth) {
    // A bit a node stays in the cache, where the depths would not.
    const Pooled<std::uint32_t> frontier(backend(), pieces(work.graph.nodes, 32));
    frontier.fill_words(0);
    for (Index i = first; i < last; ++i) frontier[queue[i] / 32] |= 1u << queue[i] % 32;

    in_pieces(work.graph.nodes, kPiece, [&](Index begin, Index end) {
      const Adjacency in = work.graph.in;
      const std::uint32_t* const bits = frontier.data();
      // Listing them first takes no branch, and tells which edges to prefetch.
      Node waiting[kPiece];
      Index count = 0;
      for (auto node = static_cast<Node>(begin); node < end; ++node) {
        waiting[count] = node;
        count += (work.depths[node] == kUnseen) & (in.degree(node) > 0);
      }
      Appender found(queue.data(), size);
      for (Index i = 0; i < count; ++i) {
        if (i + kAhead < count) prefetch(in.ends + in.offsets[waiting[i + kAhead]]);
        const Node to = waiting[i];
        for (Edge edge = in.offsets[to], stop = in.offsets[to + 1]; edge < stop; ++edge) {
          const Node from = in.ends[edge];
          if (!(bits[from / 32] >> from % 32 & 1)) continue;
          work.depths[to] = depth;
          work.predecessors[to] = from;
          found.push(to);
          break;
        }
      }
    });
  }
};

}  // namespace

Pooled<Node> Cpu::bfs(const Bfs& work) {
  Walk walk{work};
  walk.seed();
  Index unexplored = work.graph.edges;
  for (std::int32_t depth = work.first_depth;; ++depth) {
    walk.first = walk.last;
    walk.last = walk.size;
    const Index count = walk.last - walk.first;
    if (count == 0 || depth == work.last_depth) return walk.queue.slice(walk.first, count);
    check_interrupt();
    const Index edges = count_edges(work.graph.out, &walk.queue[walk.first], count);
    unexplored -= edges;
    if (work.goes_bottom_up(edges, unexplored)) {
      walk.bottom_up(depth + 1);
    } else {
      share_frontier(&walk.queue[walk.first], count, edges,
                     [&](const Node* nodes, Index some, auto shared) {
                       walk.top_down<decltype(shared)::value>(nodes, some, depth + 1);
                     });
    }
  }
}

}  // namespace ck::cpu
