// One step of a traversal: following the edges of a list of nodes.
#pragma once

#include "core/graph/traversal.h"
#include "cpu/runtime/pieces.h"

namespace ck::cpu {

inline Index count_edges(const Adjacency& lists, const Node* nodes, Index count) {
  Index edges = 0;
  for (Index i = 0; i < count; ++i) edges += lists.degree(nodes[i]);
  return edges;
}

// Calls expand(nodes, count, shared) on parts of a frontier. `shared` is a bool_constant that says
// whether other threads take part: a small frontier wakes none, and needs no atomics.
template <class Expand>
void share_frontier(const Node* nodes, Index count, Index edges, const Expand& expand) {
  constexpr Index kPieceEdges = 1 << 13;
  if (edges < 8 * kPieceEdges) return expand(nodes, count, std::false_type{});
  in_pieces(count, pieces(count, edges / kPieceEdges), [&](Index first, Index last) {
    expand(nodes + first, last - first, std::true_type{});
  });
}

// Calls visit(node, first edge, last edge) for each node, and prefetches the edges of later ones.
template <class Visit>
void each_list(Adjacency lists, const double* weights, const Node* nodes, Index count,
               const Visit& visit) {
  constexpr Index kAhead = 8;
  for (Index i = 0; i < count; ++i) {
    if (i + 2 * kAhead < count) prefetch(lists.offsets + nodes[i + 2 * kAhead]);
    if (i + kAhead < count) {
      const Edge* const range = lists.offsets + nodes[i + kAhead];
      const Edge first = range[0], last = first + std::min<Edge>(range[1] - first, 16);
      for (const Edge edge : {first, first + (last - first) / 2, last}) {
        prefetch(lists.ends + edge);
        if (weights) prefetch(weights + edge);
      }
    }
    visit(nodes[i], lists.offsets[nodes[i]], lists.offsets[nodes[i] + 1]);
  }
}

}  // namespace ck::cpu
