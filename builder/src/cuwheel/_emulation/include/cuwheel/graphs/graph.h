// A graph and its nodes. It runs one node at a time, each after those that it depends on.
#pragma once

#include "../kernel_calls.h"
#include "resources.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Graph;

struct Node : CUgraphNode_st {
  cudaGraphNodeParams params = blank_node(cudaGraphNodeTypeEmpty);
  Task work;
  Attributes attributes;
  List<Node*> dependencies;
  List<cudaGraph_t> bodies;  // Its own: a child graph, or a condition's branches.
  Graph* graph = nullptr;
  size_t index = 0;
  cudaGraphNode_t original = nullptr;  // What it is a copy of, which may be gone.
  bool enabled = true;

  static Node* of(cudaGraphNode_t handle) { return static_cast<Node*>(handle); }
  void drop_bodies();
  cudaError_t run() const;
};

struct Graph : CUgraph_st {
  List<Node*> nodes, order;
  List<Resource*> resources;  // An entry for each reference.

  static Graph* of(cudaGraph_t handle) { return static_cast<Graph*>(handle); }

  Graph() = default;
  Graph(const Graph& source) : resources(source.resources) {
    for (Resource* resource : resources) resource->retain();
    for (Node* node : source.nodes) nodes.add(new Node(*node));
    for (Node* node : nodes) {
      node->graph = this;
      node->original = source.nodes[node->index];
      for (Node*& dependency : node->dependencies) dependency = nodes[dependency->index];
      for (cudaGraph_t& body : node->bodies) body = new Graph(*of(body));
    }
  }
  ~Graph() {
    for (Node* node : nodes) node->drop_bodies(), delete node;
    for (Resource* resource : resources) resource->release();
  }

  bool holds(cudaGraphNode_t node) const { return node && Node::of(node)->graph == this; }

  Node* copy_of(cudaGraphNode_t original) const {
    for (Node* node : nodes) {
      if (node->original == original) return node;
      for (cudaGraph_t body : node->bodies) {
        if (Node* found = of(body)->copy_of(original)) return found;
      }
    }
    return nullptr;
  }

  bool is_copyable() const {
    for (const Node* node : nodes) {
      if (node->params.type >= cudaGraphNodeTypeMemAlloc) return false;
    }
    return true;
  }

  // Fills `order`. It is false if there is a cycle.
  bool sort() {
    List<bool> placed;
    for (const Node* node : nodes) {
      placed.add(false);
      for (cudaGraph_t body : node->bodies) {
        if (!of(body)->sort()) return false;
      }
    }
    order = {};
    for (size_t before = SIZE_MAX; order.size() != before;) {
      before = order.size();
      for (Node* node : nodes) {
        bool ready = !placed[node->index];
        for (const Node* dependency : node->dependencies) ready &= placed[dependency->index];
        if (ready) order.add(node), placed[node->index] = true;
      }
    }
    return order.size() == nodes.size();
  }

  void before_launch() const {
    for (Resource* resource : resources) resource->before_launch();
    for (const Node* node : nodes) {
      for (cudaGraph_t body : node->bodies) of(body)->before_launch();
    }
  }

  cudaError_t run() const {
    for (const Node* node : order) {
      if (const auto error = status(node->run())) return error;
    }
    return cudaSuccess;
  }
};

inline void Node::drop_bodies() {
  for (cudaGraph_t body : bodies) delete Graph::of(body);
  bodies = {};
}

inline cudaError_t Node::run() const {
  if (!bodies.size()) return enabled ? work() : cudaSuccess;
  if (params.type == cudaGraphNodeTypeGraph) return Graph::of(bodies[0])->run();
  const std::atomic<unsigned>& value = Condition::of(params.conditional.handle).value;
  if (params.conditional.type == cudaGraphCondTypeWhile) {
    cudaError_t error = cudaSuccess;
    while (value && !error) error = Graph::of(bodies[0])->run();
    return error;
  }
  const unsigned branch = params.conditional.type == cudaGraphCondTypeIf ? !value : value.load();
  return branch < bodies.size() ? Graph::of(bodies[branch])->run() : cudaSuccess;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaGraphCreate(cudaGraph_t* out, unsigned flags) {
  if (const auto error = cuwheel::require(out && !flags)) return error;
  return cuwheel::answer(out, new cuwheel::Graph);
}
inline cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  const cudaError_t error = cuwheel::require(graph);
  delete cuwheel::Graph::of(graph);
  return error;
}
inline cudaError_t cudaGraphClone(cudaGraph_t* out, cudaGraph_t graph) {
  if (const auto error = cuwheel::require(out && graph)) return error;
  const cuwheel::Graph& source = *cuwheel::Graph::of(graph);
  if (!source.is_copyable()) return cuwheel::status(cudaErrorNotSupported);
  return cuwheel::answer(out, new cuwheel::Graph(source));
}
inline cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* out, cudaGraphNode_t node,
                                            cudaGraph_t clone) {
  cuwheel::Node* const found = node && clone ? cuwheel::Graph::of(clone)->copy_of(node) : nullptr;
  return cuwheel::answer(found ? out : nullptr, found);
}

inline cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* out,
                                                    cudaGraph_t graph, unsigned initial = 0,
                                                    unsigned flags = 0) {
  if (const auto error = cuwheel::require(out && graph && flags <= cudaGraphCondAssignDefault))
    return error;
  auto* const condition = new cuwheel::Condition;
  condition->initial = initial;
  condition->resets = flags;
  cuwheel::Graph::of(graph)->resources.add(condition);
  return cuwheel::answer(out, reinterpret_cast<uintptr_t>(condition));
}

inline cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t handle,
                                             unsigned count = 1, unsigned flags = 0) {
  if (const auto error =
          cuwheel::require(graph && handle && count && flags <= cudaGraphUserObjectMove))
    return error;
  auto* const object = static_cast<cuwheel::UserObject*>(handle);
  if (!flags) object->retain(count);
  while (count--) cuwheel::Graph::of(graph)->resources.add(object);
  return cudaSuccess;
}
inline cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t handle,
                                              unsigned count = 1) {
  if (const auto error = cuwheel::require(graph && handle && count)) return error;
  auto* const object = static_cast<cuwheel::UserObject*>(handle);
  for (; count && cuwheel::Graph::of(graph)->resources.remove(object); --count) object->release();
  return cuwheel::require(!count);
}
