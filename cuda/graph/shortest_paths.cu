// Shortest paths by the near-far method (Davidson and others). Nodes within a limit are relaxed
// until none is left; the rest wait in a pile, which is split when the limit rises. A last pass
// over the edges picks the predecessors.
#include "cuda/graph/frontier.cuh"

namespace ck::cuda {
namespace {

// Distances are never negative, so their bits are in the same order as they are.
__device__ Word bits_of(double distance) { return same_bits<Word>(distance); }

struct NearFar {
  enum class Phase { start, seed, relax, split, link };

  struct Notes {
    Phase phase;
    unsigned stamp;            // Differs from step to step.
    unsigned pile, pile_size;  // The pile that grows; a split reads the other.
    unsigned flat;
    Index relaxed;  // Edges since the last split,
    Index effort;   // and the items of all steps.
    double old_limit, limit, width;
    Word least;  // The nearest that a split left in the pile.
  };

  ShortestPaths work;
  Queues queues;
  Node* piles;
  unsigned* stamps;  // The step in which each node was last queued.
  double least_width;

  __device__ Word* distance_bits(Node node) const {
    return reinterpret_cast<Word*>(work.distances) + node;
  }
  __device__ double distance(Node node) const {
    return same_bits<double>(peek(distance_bits(node)));
  }
  __device__ Node* pile(unsigned which) const { return piles + which * work.graph.nodes; }

  // Where long edges keep losing to paths of many short ones, steps would take quadratic time.
  __device__ Index most_effort() const { return 128 * (work.graph.nodes + work.graph.edges); }

  __device__ void advance(State<Notes>& state) const {
    Notes& notes = state.notes;
    if (notes.phase == Phase::start) {
      notes.phase = Phase::seed;
      notes.limit = notes.width = least_width;
      state.items = work.source_count;
    } else if (notes.phase == Phase::link || notes.effort > most_effort()) {
      state.done = true;
    } else if (const Edge edges = state.flip(); state.count > 0) {
      notes.phase = Phase::relax;
      notes.relaxed += edges;
      ++notes.stamp;
      state.items = edges;
    } else if (notes.pile_size > 0) {
      // Where splitting costs more than the work that it frees, take more at a time.
      notes.width =
          notes.relaxed < notes.pile_size ? 2 * notes.width : fmax(notes.width / 2, least_width);
      notes.old_limit = notes.limit;
      if (notes.phase == Phase::split) notes.limit = same_bits<double>(notes.least);  // A gap.
      notes.limit += notes.width;
      notes.phase = Phase::split;
      notes.least = bits_of(kUnreached);
      notes.pile ^= 1;
      state.items = notes.pile_size;
      notes.relaxed = notes.pile_size = 0;
    } else {
      notes.phase = Phase::link;
      state.items = work.graph.edges;
    }
    notes.effort += state.items;
  }

  __device__ Node visit(State<Notes>& state, Index item) const {
    switch (state.notes.phase) {
      case Phase::seed:
        *distance_bits(work.sources[item]) = 0;
        return work.sources[item];
      case Phase::relax:
        return relax(queues[state.side].arc(work.graph.out, state.count, item), state.notes);
      case Phase::split:
        return split(pile(state.notes.pile ^ 1)[item], state.notes);
      default:
        link(static_cast<Edge>(item), state.notes);
        return kNoNode;
    }
  }

  __device__ void postpone(Node node, Notes& notes) const {
    pile(notes.pile)[atomicAdd(&notes.pile_size, 1u)] = node;
  }

  // If the start's distance falls during the step, whoever lowers it queues it again.
  __device__ Node relax(Arc arc, Notes& notes) const {
    const Node to = work.graph.out.ends[arc.edge];
    const double offer = distance(arc.node) + work.graph.weights[arc.edge];
    if (offer >= distance(to)) return kNoNode;
    const Word old = atomicMin(distance_bits(to), bits_of(offer));
    if (bits_of(offer) >= old) return kNoNode;
    if (offer <= notes.limit) {
      return atomicExch(stamps + to, notes.stamp) == notes.stamp ? kNoNode : to;
    }
    if (old == bits_of(kUnreached)) postpone(to, notes);  // Otherwise it is in the pile already.
    return kNoNode;
  }

  __device__ Node split(Node node, Notes& notes) const {
    const double now = distance(node);
    if (now <= notes.old_limit) return kNoNode;  // It came near, and has been relaxed.
    if (now <= notes.limit) return node;
    postpone(node, notes);
    if (bits_of(now) < peek(&notes.least)) atomicMin(&notes.least, bits_of(now));
    return kNoNode;
  }

  __device__ void link(Edge edge, Notes& notes) const {
    const Adjacency& out = work.graph.out;
    const Node from = owner_of(out.offsets, static_cast<unsigned>(work.graph.nodes), edge);
    const Node to = out.ends[edge];
    const double start = distance(from), end = distance(to);
    if (end == kUnreached || start + work.graph.weights[edge] != end) return;
    if (start < end) {
      atomicMin(work.predecessors + to, from);
    } else if (!peek(&notes.flat)) {
      atomicExch(&notes.flat, 1u);
    }
  }
};

}  // namespace

std::optional<bool> CudaGpu::shortest_paths(const ShortestPaths& work) {
  const Scope scope(ordinal);
  const Index nodes = work.graph.nodes;
  const Pooled<Node> queues = Queues::allocate(*this, nodes, 2), piles(*this, 2 * nodes);
  const Pooled<unsigned> stamps(*this, nodes);
  stamps.fill_words(0);
  // The authors' rule: a warp's worth of weights, over the mean degree. It must not round to 0.
  const double width = std::max(work.typical_weight * kWarp * nodes / work.graph.edges,
                                std::numeric_limits<double>::min());
  const NearFar search{work, {queues.data(), nodes}, piles.data(), stamps.data(), width};
  const NearFar::Notes notes = traverse(*this, search).notes;
  if (notes.phase != NearFar::Phase::link) return std::nullopt;
  return notes.flat;
}

}  // namespace ck::cuda
