// Breadth-first search that turns bottom-up while the frontier is large (Beamer's method).
#include "cuda/graph/frontier.cuh"

namespace ck::cuda {
namespace {

struct Walk {
  // Bottom-up, a thread reads only the first edges of its node. If that settles nothing the node
  // goes to the queue of hubs, whose edges the next step shares out.
  enum class Phase { start, seed, top_down, bottom_up, hubs };
  static constexpr unsigned kHubs = 2;

  struct Notes {
    Phase phase;
    std::int32_t depth;  // Of the nodes that the step finds.
    Index unexplored;
    Tally hubs;
  };

  Bfs work;
  Queues queues;

  __device__ void advance(State<Notes>& state) const {
    Notes& notes = state.notes;
    if (notes.phase == Phase::start) {
      notes = {Phase::seed, work.first_depth, work.graph.edges, 0};
      state.items = work.source_count + (work.distances ? work.graph.nodes : 0);
      return;
    }
    if (notes.phase == Phase::bottom_up && notes.hubs != 0) {
      notes.phase = Phase::hubs;
      state.items = edges_in(notes.hubs);
      return;
    }
    const Edge edges = state.flip();
    state.done = state.count == 0 || notes.depth == work.last_depth;
    if (state.done) return;
    ++notes.depth;
    notes.unexplored -= edges;
    notes.hubs = 0;
    const bool up = work.goes_bottom_up(edges, notes.unexplored);
    notes.phase = up ? Phase::bottom_up : Phase::top_down;
    state.items = up ? work.graph.nodes : edges;
  }

  __device__ Node visit(State<Notes>& state, Index item) const {
    const std::int32_t depth = state.notes.depth;
    const Adjacency &out = work.graph.out, &in = work.graph.in;
    switch (state.notes.phase) {
      case Phase::seed:
        return seed(item);
      case Phase::top_down: {
        const Arc arc = queues[state.side].arc(out, state.count, item);
        const Node to = out.ends[arc.edge];
        return work.may_follow(arc.node, arc.edge, to) ? enter(arc.node, to, depth) : kNoNode;
      }
      case Phase::bottom_up:
        return look_back(static_cast<Node>(item), depth, state.notes.hubs);
      default: {
        const Arc arc = queues[kHubs].arc(in, nodes_in(state.notes.hubs), item);
        const Node from = in.ends[arc.edge];
        return peek(work.depths + from) == depth - 1 ? enter(from, arc.node, depth) : kNoNode;
      }
    }
  }

  __device__ Node seed(Index item) const {
    const bool given = item < work.source_count;
    const Node node = given ? work.sources[item] : static_cast<Node>(item - work.source_count);
    if (!given && work.predecessors[node] == kNoNode) return kNoNode;
    work.depths[node] = work.first_depth;
    return node;
  }

  // Returns the node to the one thread that is first there.
  __device__ Node enter(Node from, Node to, std::int32_t depth) const {
    std::int32_t seen = peek(work.depths + to);
    if (seen == kUnseen) seen = atomicCAS(work.depths + to, kUnseen, depth);
    if (seen == kUnseen || seen == depth) atomicMin(work.predecessors + to, from);
    return seen == kUnseen ? to : kNoNode;
  }

  __device__ Node look_back(Node to, std::int32_t depth, Tally& hubs) const {
    if (peek(work.depths + to) != kUnseen) return kNoNode;
    const Adjacency& in = work.graph.in;
    const Edge first = in.offsets[to], degree = in.degree(to);
    for (Edge i = 0; i < degree && i < kItemCost; ++i) {
      const Node from = in.ends[first + i];
      if (peek(work.depths + from) != depth - 1) continue;
      *static_cast<volatile std::int32_t*>(work.depths + to) = depth;
      work.predecessors[to] = from;
      return to;
    }
    if (degree > kItemCost) queues[kHubs].put(atomicAdd(&hubs, tally_of(degree)), to);
    return kNoNode;
  }
};

}  // namespace

Pooled<Node> CudaGpu::bfs(const Bfs& work) {
  const Scope scope(ordinal);
  const Pooled<Node> memory = Queues::allocate(*this, work.graph.nodes, 2 + work.may_go_bottom_up);
  const Queues queues{memory.data(), work.graph.nodes};
  const auto state = traverse(*this, Walk{work, queues});
  return memory.slice(queues[state.side].nodes - memory.data(), state.count);
}

}  // namespace ck::cuda
