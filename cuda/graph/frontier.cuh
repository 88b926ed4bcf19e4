// Runs a traversal as a series of steps that the GPU plans for itself.
//
// Two kernels take turns. `steer`, a single block, plans the next step and does it on the spot if
// it is small, so a deep graph takes many steps in one launch. `spread` does a large step with the
// whole GPU. The host only asks now and then whether they have finished.
//
// A Search has `work`, `queues`, a struct `Notes` that starts as zeros, and these methods:
//   advance(state)      one thread plans the next step, after the one before has ended
//   visit(state, item)  does one item of a step, and returns a node for the next queue or kNoNode
#pragma once

#include "core/graph/traversal.h"
#include "core/runtime/interrupt.h"
#include "cuda/runtime/launch.cuh"

namespace ck::cuda {

// A number of nodes above a number of their edges, so that one atomic gives a node both its place
// in a queue and the number of edges before it. Threads then share out edges, not nodes, and a hub
// is spread over as many as it needs.
using Tally = Word;

__device__ inline Tally tally_of(Edge edges) { return Tally{1} << 32 | edges; }
__device__ inline unsigned nodes_in(Tally tally) { return static_cast<unsigned>(tally >> 32); }
__device__ inline Edge edges_in(Tally tally) { return static_cast<Edge>(tally); }

struct Arc {
  Node node;
  Edge edge;
};

// A node is in it at most once.
struct Queue {
  Node* nodes;
  Edge* starts;

  __device__ void put(Tally before, Node node) const {
    nodes[nodes_in(before)] = node;
    starts[nodes_in(before)] = edges_in(before);
  }

  // The `item`th edge of its `count` nodes.
  __device__ Arc arc(const Adjacency& lists, unsigned count, Index item) const {
    const unsigned at = owner_of(starts, count, static_cast<Edge>(item));
    return {nodes[at], lists.offsets[nodes[at]] + (static_cast<Edge>(item) - starts[at])};
  }
};

// Room for several queues.
struct Queues {
  Node* memory;
  Index nodes;

  static Pooled<Node> allocate(Backend& gpu, Index nodes, int count) {
    return {gpu, 2 * nodes * count};
  }
  CK_HOST_DEVICE Queue operator[](unsigned which) const {
    return {memory + 2 * nodes * which, memory + 2 * nodes * which + nodes};
  }
};

// A step changes only `next`, and those notes that it does not otherwise read.
template <class Notes>
struct State {
  Index items, first, last;  // The step's size, and the part of it that is under way.
  Tally next;
  unsigned side, count;  // Which of queues 0 and 1 is read, and how many nodes it has.
  bool done;
  Notes notes;

  // Makes the queue that was filled the one to read. Returns its number of edges.
  __device__ Edge flip() {
    const Tally filled = next;
    next = 0;
    side ^= 1;
    count = nodes_in(filled);
    return edges_in(filled);
  }
};

constexpr unsigned kSteerThreads = 1024, kSpreadThreads = 256;
constexpr Index kSmallStep = 2 * kSteerThreads;
constexpr Index kItemCost = 32;  // The most edges that a visit may read.
constexpr Index kLaunchSize = CK_LAUNCH_ITEMS / kItemCost;
constexpr int kStepsALaunch =
    CK_LAUNCH_ITEMS / kSmallStep < 512 ? CK_LAUNCH_ITEMS / kSmallStep : 512;

template <class Search>
using StateOf = State<typename Search::Notes>;

template <class Search>
__device__ void do_step(const Search& search, StateOf<Search>& state, Index thread, Index threads) {
  const unsigned lane = threadIdx.x % kWarp;
  const Index last = state.last;
  const Queue next = search.queues[state.side ^ 1];
  // The lanes of a warp leave together.
  for (Index item = state.first + thread; item - lane < last; item += threads) {
    const Node node = item < last ? search.visit(state, item) : kNoNode;
    if (!__any_sync(kAllLanes, node != kNoNode)) continue;
    const Tally mine = node == kNoNode ? 0 : tally_of(search.work.graph.out.degree(node));
    const Tally through = sum_through_lane(mine);
    Tally before = 0;
    if (lane == kWarp - 1) before = atomicAdd(&state.next, through);
    before = __shfl_sync(kAllLanes, before, kWarp - 1);
    if (node != kNoNode) next.put(before + through - mine, node);
  }
}

template <class Search>
__global__ void __launch_bounds__(kSteerThreads)
    steer(const Search search, StateOf<Search>* saved) {
  __shared__ StateOf<Search> state;
  if (threadIdx.x == 0) state = *saved;
  for (int step = 0;; ++step) {
    if (threadIdx.x == 0) {
      if (state.last == state.items) {
        state.items = state.last = 0;
        if (!state.done) search.advance(state);
      }
      state.first = state.last;
      state.last =
          state.items - state.first < kLaunchSize ? state.items : state.first + kLaunchSize;
    }
    __syncthreads();
    if (state.done || state.items > kSmallStep || step == kStepsALaunch) break;
    do_step(search, state, threadIdx.x, kSteerThreads);
    __syncthreads();
  }
  if (threadIdx.x == 0) *saved = state;
}

// Does the step that `steer` planned and left.
template <class Search>
__global__ void __launch_bounds__(kSpreadThreads)
    spread(const Search search, StateOf<Search>* state) {
  do_step(search, *state, Index{blockIdx.x} * kSpreadThreads + threadIdx.x,
          Index{gridDim.x} * kSpreadThreads);
}

// Returns the final state.
template <class Search>
StateOf<Search> traverse(CudaGpu& gpu, const Search& search) {
  constexpr int kTurnsBeforeAsking = 8, kBlocksAProcessor = 6;
  const Pooled<StateOf<Search>> state(gpu, 1);
  state.fill_words(0);
  const unsigned blocks = gpu.attribute(cudaDevAttrMultiProcessorCount) * kBlocksAProcessor;
  const cudaStream_t stream = gpu.stream();
  for (;; check_interrupt()) {
    for (int turn = 0; turn < kTurnsBeforeAsking; ++turn) {
      steer<Search><<<1, kSteerThreads, 0, stream>>>(search, state.data());
      check(cudaGetLastError(), "plan a step of a graph search");
      spread<Search><<<blocks, kSpreadThreads, 0, stream>>>(search, state.data());
      check(cudaGetLastError(), "launch a step of a graph search");
    }
    const StateOf<Search> now = state.fetch(0);
    if (now.done) return now;
  }
}

}  // namespace ck::cuda
