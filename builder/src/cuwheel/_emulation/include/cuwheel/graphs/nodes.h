// Adding, reading and changing nodes of each type.
#pragma once

#include "../symbols.h"
#include "executable.h"

namespace cuwheel CUWHEEL_PRIVATE {

// Parameters that every function refuses.
inline cudaGraphNodeParams invalid_node() { return blank_node(cudaGraphNodeTypeCount); }

inline cudaGraphNodeParams linear_copy(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind) {
  return copy_node(to, bytes, from, bytes, bytes, 1, kind);
}
template <class Symbol>
cudaGraphNodeParams copy_to_symbol(Symbol&& symbol, const void* from, size_t bytes, size_t offset,
                                   cudaMemcpyKind kind) {
  char* to;
  if (locate(std::forward<Symbol>(symbol), offset, bytes, to)) return invalid_node();
  return linear_copy(to, from, bytes, kind);
}
template <class Symbol>
cudaGraphNodeParams copy_from_symbol(void* to, Symbol&& symbol, size_t bytes, size_t offset,
                                     cudaMemcpyKind kind) {
  char* from;
  if (locate(std::forward<Symbol>(symbol), offset, bytes, from)) return invalid_node();
  return linear_copy(to, from, bytes, kind);
}

#define CUWHEEL_MAKER(name, Type, Given, assignment)                \
  inline cudaGraphNodeParams name(Given given) {                    \
    cudaGraphNodeParams node = blank_node(cudaGraphNodeType##Type); \
    return given ? (node.assignment, node) : invalid_node();        \
  }
CUWHEEL_MAKER(kernel_node, Kernel, const cudaKernelNodeParams*, kernel = *given)
CUWHEEL_MAKER(copy_3d_node, Memcpy, const cudaMemcpy3DParms*, memcpy.copyParams = *given)
CUWHEEL_MAKER(fill_node, Memset, const cudaMemsetParams*, memset = *given)
CUWHEEL_MAKER(host_node, Host, const cudaHostNodeParams*, host = *given)
CUWHEEL_MAKER(child_node, Graph, cudaGraph_t, graph.graph = given)
CUWHEEL_MAKER(record_node, EventRecord, cudaEvent_t, eventRecord.event = given)
CUWHEEL_MAKER(wait_node, WaitEvent, cudaEvent_t, eventWait.event = given)
CUWHEEL_MAKER(allocation_node, MemAlloc, const cudaMemAllocNodeParams*, alloc = *given)
CUWHEEL_MAKER(free_node, MemFree, void*, free.dptr = given)
#undef CUWHEEL_MAKER

// A capture has only the closure of a <<<>>> launch or of a library's call.
inline cudaError_t require_parameters(const Node* node) {
  if (const auto error = require(node)) return error;
  if (node->params.type != cudaGraphNodeTypeKernel || node->params.kernel.func) return cudaSuccess;
  return unsupported("this captured node's parameters are not known. Launch by cudaLaunchKernel");
}

}  // namespace cuwheel CUWHEEL_PRIVATE

// The last arguments of these are those of `maker`.
#define CUWHEEL_ADDER(Kind, suffix, maker)                                                        \
  template <class... Given>                                                                       \
  cudaError_t cudaGraphAdd##Kind##Node##suffix(cudaGraphNode_t* out, cudaGraph_t graph,           \
                                               const cudaGraphNode_t* dependencies, size_t count, \
                                               Given&&... given) {                                \
    auto params = cuwheel::maker(std::forward<Given>(given)...);                                  \
    return cuwheel::add_node(out, graph, dependencies, count, params);                            \
  }
#define CUWHEEL_SETTERS(Kind, suffix, Setter, maker)                                              \
  CUWHEEL_ADDER(Kind, suffix, maker)                                                              \
  template <class... Given>                                                                       \
  cudaError_t cudaGraph##Kind##Node##Setter##suffix(cudaGraphNode_t node, Given&&... given) {     \
    return cuwheel::set_node(cuwheel::Node::of(node),                                             \
                             cuwheel::maker(std::forward<Given>(given)...));                      \
  }                                                                                               \
  template <class... Given>                                                                       \
  cudaError_t cudaGraphExec##Kind##Node##Setter##suffix(cudaGraphExec_t executable,               \
                                                        cudaGraphNode_t node, Given&&... given) { \
    return cuwheel::set_node(executable, node, cuwheel::maker(std::forward<Given>(given)...));    \
  }
CUWHEEL_SETTERS(Kernel, , SetParams, kernel_node)
CUWHEEL_SETTERS(Memcpy, , SetParams, copy_3d_node)
CUWHEEL_SETTERS(Memcpy, 1D, SetParams, linear_copy)
CUWHEEL_SETTERS(Memcpy, ToSymbol, SetParams, copy_to_symbol)
CUWHEEL_SETTERS(Memcpy, FromSymbol, SetParams, copy_from_symbol)
CUWHEEL_SETTERS(Memset, , SetParams, fill_node)
CUWHEEL_SETTERS(Host, , SetParams, host_node)
CUWHEEL_SETTERS(ChildGraph, , SetParams, child_node)
CUWHEEL_SETTERS(EventRecord, , SetEvent, record_node)
CUWHEEL_SETTERS(EventWait, , SetEvent, wait_node)
CUWHEEL_ADDER(MemFree, , free_node)
#undef CUWHEEL_SETTERS
#undef CUWHEEL_ADDER

#define CUWHEEL_GETTER(name, Type, Out, value)                                     \
  inline cudaError_t cudaGraph##name(cudaGraphNode_t handle, Out* out) {           \
    const cuwheel::Node* node = cuwheel::node_of(handle, cudaGraphNodeType##Type); \
    if (const auto error = cuwheel::require_parameters(node)) return error;        \
    return cuwheel::answer(out, node->value);                                      \
  }
CUWHEEL_GETTER(KernelNodeGetParams, Kernel, cudaKernelNodeParams, params.kernel)
CUWHEEL_GETTER(MemcpyNodeGetParams, Memcpy, cudaMemcpy3DParms, params.memcpy.copyParams)
CUWHEEL_GETTER(MemsetNodeGetParams, Memset, cudaMemsetParams, params.memset)
CUWHEEL_GETTER(HostNodeGetParams, Host, cudaHostNodeParams, params.host)
CUWHEEL_GETTER(ChildGraphNodeGetGraph, Graph, cudaGraph_t, bodies[0])
CUWHEEL_GETTER(EventRecordNodeGetEvent, EventRecord, cudaEvent_t, params.eventRecord.event)
CUWHEEL_GETTER(EventWaitNodeGetEvent, WaitEvent, cudaEvent_t, params.eventWait.event)
CUWHEEL_GETTER(MemAllocNodeGetParams, MemAlloc, cudaMemAllocNodeParams, params.alloc)
#undef CUWHEEL_GETTER

inline cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t handle, void* out) {
  const cuwheel::Node* node = cuwheel::node_of(handle, cudaGraphNodeTypeMemFree);
  if (const auto error = cuwheel::require(node)) return error;
  return cuwheel::answer(static_cast<void**>(out), node->params.free.dptr);
}
inline cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* out) {
  if (const auto error = cuwheel::require(node)) return error;
  return cuwheel::answer(out, cuwheel::Node::of(node)->params.type);
}

inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* out, cudaGraph_t graph,
                                    const cudaGraphNode_t* dependencies, size_t count,
                                    cudaGraphNodeParams* params) {
  if (const auto error = cuwheel::require(params)) return error;
  return cuwheel::add_node(out, graph, dependencies, count, *params);
}
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* out, cudaGraph_t graph,
                                    const cudaGraphNode_t* dependencies, const cudaGraphEdgeData*,
                                    size_t count, cudaGraphNodeParams* params) {
  return cudaGraphAddNode(out, graph, dependencies, count, params);
}
inline cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* out, cudaGraph_t graph,
                                         const cudaGraphNode_t* dependencies, size_t count) {
  auto params = cuwheel::blank_node(cudaGraphNodeTypeEmpty);
  return cuwheel::add_node(out, graph, dependencies, count, params);
}
inline cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* out, cudaGraph_t graph,
                                            const cudaGraphNode_t* dependencies, size_t count,
                                            cudaMemAllocNodeParams* wanted) {
  auto params = cuwheel::allocation_node(wanted);
  if (const auto error = cuwheel::add_node(out, graph, dependencies, count, params)) return error;
  return cuwheel::answer(wanted, params.alloc);
}
inline cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* params) {
  return cuwheel::set_node(cuwheel::Node::of(node), params ? *params : cuwheel::invalid_node());
}
inline cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                              cudaGraphNodeParams* params) {
  return cuwheel::set_node(executable, node, params ? *params : cuwheel::invalid_node());
}

inline cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID id,
                                                   cudaKernelNodeAttrValue* out) {
  const cuwheel::Node* node = cuwheel::node_of(handle, cudaGraphNodeTypeKernel);
  return node ? cuwheel::answer(out, node->attributes.get(id)) : cuwheel::require(false);
}
inline cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID id,
                                                   const cudaKernelNodeAttrValue* value) {
  cuwheel::Node* node = cuwheel::node_of(handle, cudaGraphNodeTypeKernel);
  if (const auto error = node ? node->attributes.set(id, value) : cuwheel::require(false))
    return error;
  if (id != cudaLaunchAttributeCooperative) return cudaSuccess;
  if (const auto error = cuwheel::require_parameters(node)) return error;
  return cuwheel::set_node(node, node->params);
}
