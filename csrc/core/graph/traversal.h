// The graph kernels that csrc/cpu/ and cuda/ both implement. Pointers are to the device's memory.
//
// Wherever several predecessors would do, the lowest id wins. That makes every result the same on
// each backend, whatever order the threads run in.
#pragma once

#include <cmath>
#include <limits>

#include "core/array/pooled.h"

namespace ck {

using Node = std::uint32_t;
using Edge = std::uint32_t;

constexpr Node kNoNode = ~Node{0};  // Above every node, and -1 as an int32.
constexpr std::int32_t kUnseen = -1;
constexpr double kUnreached = std::numeric_limits<double>::infinity();

// A node's edges are those from offsets[node] up to offsets[node + 1].
struct Adjacency {
  const Edge* offsets;
  const Node* ends;

  CK_HOST_DEVICE Edge degree(Node node) const { return offsets[node + 1] - offsets[node]; }
};

// It has no self-loops.
struct GraphView {
  Index nodes, edges;
  Adjacency out;
  Adjacency in;           // Each node's are in order of id.
  const double* weights;  // Of `out`.
};

// A breadth-first walk, which enters only nodes whose depth is kUnseen.
struct Bfs {
  GraphView graph;
  const Node* sources;  // Distinct.
  Index source_count;
  std::int32_t first_depth, last_depth;
  std::int32_t* depths;
  Node* predecessors;
  // Going bottom-up takes every node of the depth before for a part of the frontier.
  bool may_go_bottom_up;
  // If set, the walk keeps to shortest paths, and also starts from each node with a predecessor.
  const double* distances;

  CK_HOST_DEVICE bool may_follow(Node from, Edge edge, Node to) const {
    return !distances ||
           (distances[to] < kUnreached && distances[from] + graph.weights[edge] == distances[to]);
  }

  // Bottom-up looks at every node, but stops at the first edge that comes from the frontier.
  CK_HOST_DEVICE bool goes_bottom_up(Index frontier_edges, Index unexplored_edges) const {
    return may_go_bottom_up && frontier_edges > unexplored_edges / 14 + graph.nodes / 2;
  }
};

// Shortest paths. `distances` starts as kUnreached, and `predecessors` as kNoNode.
//
// A predecessor is strictly nearer than its node, which rules out cycles. So a node gets none if
// its shortest paths all end in a flat edge: one whose weight is zero, or is lost in rounding.
struct ShortestPaths {
  GraphView graph;
  const Node* sources;  // Distinct.
  Index source_count;
  double typical_weight;  // Positive and finite.
  double* distances;
  Node* predecessors;
};

// Reads an array whose type is known only at run time.
template <class To>
CK_HOST_DEVICE To element(const void* data, DType dtype, Index at) {
  To value{};
  with_type(dtype,
            [&](auto type) { value = cast<To>(static_cast<const decltype(type)*>(data)[at]); });
  return value;
}

// The similarity of a query to some rows of a matrix; NaN for a row that is not finite.
//
// Products of floats are exact in double, and both backends add them in kLanes interleaved sums
// that are then folded in halves. So their scores are equal to the last bit.
struct Cosines {
  static constexpr int kLanes = 32;
  const void* matrix;
  DType dtype;
  Index row_stride, col_stride, dim;
  const float* query;
  double query_squares;
  const Node* rows;
  Index count;
  float* out;

  CK_HOST_DEVICE float score(double dot, double squares) const {
    if (!(squares < kUnreached)) return NAN;
    if (squares == 0 || query_squares == 0) return 0;
    return static_cast<float>(dot / sqrt(squares * query_squares));
  }
};

}  // namespace ck
