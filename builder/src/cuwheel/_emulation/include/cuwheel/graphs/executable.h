// Instantiating, updating and launching a graph.
#pragma once

#include "configure.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Executable : CUgraphExec_st {
  Graph* graph;
  unsigned long long flags;

  Executable(const Graph& source, unsigned long long given)
      : graph(new Graph(source)), flags(given) {}
  ~Executable() { delete graph; }

  static Executable* of(cudaGraphExec_t handle) { return static_cast<Executable*>(handle); }
  static Node* node(cudaGraphExec_t handle, cudaGraphNode_t original) {
    return handle && original ? of(handle)->graph->copy_of(original) : nullptr;
  }

  cudaError_t launch() const {
    for (const Node* node : graph->nodes) {
      if (node->params.type != cudaGraphNodeTypeMemAlloc) continue;
      auto* const memory = static_cast<Reservation*>(node->work.get());
      if (!memory->allocated) continue;
      if (!(flags & cudaGraphInstantiateFlagAutoFreeOnLaunch)) return cudaErrorInvalidValue;
      memory->end();
    }
    graph->before_launch();
    return graph->run();
  }
};

// Readies `next` to replace `now`, whose nodes keep their handles and stay disabled.
inline cudaGraphExecUpdateResultInfo succeed(const Graph& now, Graph& next) {
  if (now.nodes.size() != next.nodes.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (Node* node : next.nodes) {
    const Node& old = *now.nodes[node->index];
    if (old.params.type != node->params.type)
      return {cudaGraphExecUpdateErrorNodeTypeChanged, node->original, nullptr};
    bool alike = old.dependencies.size() == node->dependencies.size() &&
                 old.bodies.size() == node->bodies.size();
    for (size_t i = 0; alike && i < old.dependencies.size(); ++i) {
      alike = old.dependencies[i]->index == node->dependencies[i]->index;
    }
    if (!alike) return {cudaGraphExecUpdateErrorTopologyChanged, node->original, nullptr};
    for (size_t i = 0; i < old.bodies.size(); ++i) {
      const auto inner = succeed(*Graph::of(old.bodies[i]), *Graph::of(node->bodies[i]));
      if (inner.result) return inner;
    }
    node->original = old.original;
    node->enabled = old.enabled;
  }
  return {};
}

inline cudaError_t set_node(cudaGraphExec_t executable, cudaGraphNode_t original,
                            const cudaGraphNodeParams& params) {
  Node* const node = Executable::node(executable, original);
  if (!node || !node->bodies.size()) return set_node(node, params);
  const bool are_children =
      params.type == cudaGraphNodeTypeGraph && node->params.type == params.type;
  if (const auto error = require(are_children && params.graph.graph)) return error;
  Graph* const next = new Graph(*Graph::of(params.graph.graph));
  if (succeed(*Graph::of(node->bodies[0]), *next).result)
    return delete next, status(cudaErrorInvalidValue);
  node->drop_bodies();
  node->bodies.add(next);
  return require(next->sort());
}

// Null unless it can be disabled.
inline bool* enabled(cudaGraphExec_t executable, cudaGraphNode_t original) {
  Node* const node = Executable::node(executable, original);
  return node && node->params.type <= cudaGraphNodeTypeMemset ? &node->enabled : nullptr;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* out, cudaGraph_t graph,
                                                 unsigned long long flags = 0) {
  if (const auto error = cuwheel::require(out && graph && flags < 16)) return error;
  auto* const made = new cuwheel::Executable(*cuwheel::Graph::of(graph), flags);
  if (!made->graph->sort()) return delete made, cuwheel::status(cudaErrorInvalidValue);
  return cuwheel::answer(out, made);
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* out, cudaGraph_t graph,
                                        unsigned long long flags = 0) {
  return cudaGraphInstantiateWithFlags(out, graph, flags);
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* out, cudaGraph_t graph,
                                        cudaGraphNode_t* culprit, char* log, size_t log_size) {
  if (culprit) *culprit = nullptr;
  if (log && log_size) *log = '\0';
  return cudaGraphInstantiateWithFlags(out, graph);
}
inline cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* out, cudaGraph_t graph,
                                                  cudaGraphInstantiateParams* params) {
  if (const auto error = cuwheel::require(params)) return error;
  const cudaError_t error = cudaGraphInstantiateWithFlags(out, graph, params->flags);
  params->errNode_out = nullptr;
  params->result_out = error ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
  return error;
}
inline cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  const cudaError_t error = cuwheel::require(executable);
  delete cuwheel::Executable::of(executable);
  return error;
}
inline cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* out) {
  if (const auto error = cuwheel::require(executable)) return error;
  return cuwheel::answer(
      out, cuwheel::Executable::of(executable)->flags & ~cudaGraphInstantiateFlagUpload);
}

inline cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t) {
  return cuwheel::require(executable);
}
inline cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (const auto error = cuwheel::require(executable)) return error;
  if (const auto error = cuwheel::intrude(cuwheel::Recorder::kOnStream, stream)) return error;
  return cuwheel::submit(stream, [=] { return cuwheel::Executable::of(executable)->launch(); });
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo* out) {
  if (const auto error = cuwheel::require(executable && graph && out)) return error;
  cuwheel::Graph*& now = cuwheel::Executable::of(executable)->graph;
  cuwheel::Executable next(*cuwheel::Graph::of(graph), 0);
  *out = cuwheel::succeed(*now, *next.graph);
  if (out->result) return cuwheel::status(cudaErrorGraphExecUpdateFailure);
  std::swap(now, next.graph);
  return cuwheel::require(now->sort());
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t* culprit, cudaGraphExecUpdateResult* out) {
  cudaGraphExecUpdateResultInfo info{cudaGraphExecUpdateError, nullptr, nullptr};
  const cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
  if (culprit) *culprit = info.errorNode;
  if (out) *out = info.result;
  return error;
}

inline cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           unsigned value) {
  return cuwheel::answer(cuwheel::enabled(executable, node), value != 0);
}
inline cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           unsigned* out) {
  const bool* const value = cuwheel::enabled(executable, node);
  return value ? cuwheel::answer(out, *value) : cuwheel::require(false);
}
