// A graph's shape. CUDA 13's functions also take edge data.
#pragma once

#include "graph.h"

namespace cuwheel CUWHEEL_PRIVATE {

// Without `out`, it only counts. Places that are left over are cleared.
inline cudaError_t report(const List<Node*>& nodes, cudaGraphNode_t* out, cudaGraphEdgeData* data,
                          size_t* count) {
  if (const auto error = require(count)) return error;
  for (size_t i = 0; out && i < *count; ++i) {
    out[i] = i < nodes.size() ? nodes[i] : nullptr;
    if (data) data[i] = {};
  }
  if (!out || *count > nodes.size()) *count = nodes.size();
  return cudaSuccess;
}

inline cudaError_t change_edges(cudaGraph_t handle, const cudaGraphNode_t* from,
                                const cudaGraphNode_t* to, size_t count, bool add) {
  if (const auto error = require(handle && (!count || (from && to)))) return error;
  const Graph& graph = *Graph::of(handle);
  for (size_t i = 0; i < count; ++i) {
    if (const auto error = require(graph.holds(from[i]) && graph.holds(to[i]) && from[i] != to[i]))
      return error;
    List<Node*>& dependencies = Node::of(to[i])->dependencies;
    if (const auto error = require(dependencies.has(Node::of(from[i])) != add)) return error;
    add ? dependencies.add(Node::of(from[i])) : void(dependencies.remove(Node::of(from[i])));
  }
  return cudaSuccess;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cuwheel::change_edges(graph, from, to, count, true);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                            size_t count) {
  return cuwheel::change_edges(graph, from, to, count, true);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return cuwheel::change_edges(graph, from, to, count, false);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                               size_t count) {
  return cuwheel::change_edges(graph, from, to, count, false);
}

inline cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  cuwheel::Node* const node = cuwheel::Node::of(handle);
  if (const auto error = cuwheel::require(node)) return error;
  node->graph->nodes.remove(node);
  for (cuwheel::Node* other : node->graph->nodes) {
    other->dependencies.remove(node);
    if (other->index > node->index) --other->index;
  }
  node->drop_bodies();
  delete node;
  return cudaSuccess;
}

inline cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* out, size_t* count) {
  if (const auto error = cuwheel::require(graph)) return error;
  return cuwheel::report(cuwheel::Graph::of(graph)->nodes, out, nullptr, count);
}
inline cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* out, size_t* count) {
  if (const auto error = cuwheel::require(graph)) return error;
  cuwheel::List<cuwheel::Node*> roots;
  for (cuwheel::Node* node : cuwheel::Graph::of(graph)->nodes) {
    if (!node->dependencies.size()) roots.add(node);
  }
  return cuwheel::report(roots, out, nullptr, count);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     cudaGraphEdgeData* data, size_t* count) {
  if (const auto error = cuwheel::require(graph && count && !from == !to)) return error;
  cuwheel::List<cuwheel::Node*> tails, heads;
  for (cuwheel::Node* node : cuwheel::Graph::of(graph)->nodes) {
    for (cuwheel::Node* dependency : node->dependencies) tails.add(dependency), heads.add(node);
  }
  size_t room = *count;
  cuwheel::report(tails, from, data, &room);
  return cuwheel::report(heads, to, nullptr, count);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* out,
                                                cudaGraphEdgeData* data, size_t* count) {
  if (const auto error = cuwheel::require(node)) return error;
  return cuwheel::report(cuwheel::Node::of(node)->dependencies, out, data, count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* out,
                                                size_t* count) {
  return cudaGraphNodeGetDependencies(node, out, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t* out,
                                                  cudaGraphEdgeData* data, size_t* count) {
  cuwheel::Node* const node = cuwheel::Node::of(handle);
  if (const auto error = cuwheel::require(node)) return error;
  cuwheel::List<cuwheel::Node*> dependents;
  for (cuwheel::Node* other : node->graph->nodes) {
    if (other->dependencies.has(node)) dependents.add(other);
  }
  return cuwheel::report(dependents, out, data, count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* out,
                                                  size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, out, nullptr, count);
}
