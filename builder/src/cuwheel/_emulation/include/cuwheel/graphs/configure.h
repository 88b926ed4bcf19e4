// Turning a node's parameters into its work.
#pragma once

#include "graph.h"

namespace cuwheel CUWHEEL_PRIVATE {

// A launch, with copies of the arguments for cudaGraphKernelNodeGetParams to point to.
struct KernelJob final : Job {
  Task launch;
  List<void*> arguments;

  ~KernelJob() override {
    for (void* argument : arguments) free_aligned(argument);
  }
  cudaError_t run() override { return launch(); }
};

inline cudaError_t prepare(cudaKernelNodeParams& given, bool cooperative, Task& work) {
  if (given.extra)
    return unsupported("a kernel node's `extra` is the driver API's. Use kernelParams");
  const Entry kernel(given.func);
  auto* const job = new KernelJob;
  work = Task(job);
  const cudaError_t error = launch(kernel, given.gridDim, given.blockDim, given.kernelParams,
                                   given.sharedMemBytes, nullptr, cooperative, &job->launch);
  for (size_t i = 0; !error && i < kernel.parameter_count; ++i) {
    job->arguments.add(duplicate(given.kernelParams[i], kernel.parameter_sizes[i]));
  }
  given.kernelParams = job->arguments.begin();
  return error;
}

inline cudaError_t prepare(cudaMemcpy3DParms copy, Task& work) {
  if (const auto error =
          require(!copy.srcArray != !copy.srcPtr.ptr && !copy.dstArray != !copy.dstPtr.ptr))
    return error;
  if (unsigned(copy.kind) > cudaMemcpyDefault) return status(cudaErrorInvalidMemcpyDirection);
  const cudaExtent size = copy.extent;
  if (!copy.srcArray && !copy.dstArray) {
    cudaPitchedPtr* const sides[] = {&copy.srcPtr, &copy.dstPtr};
    for (cudaPitchedPtr* side : sides) {
      if (size.height == 1 && size.depth == 1 && !side->pitch) side->pitch = size.width;
      if (const auto error = check_rows(side->ptr, side->pitch, size.width, size.height))
        return error;
    }
  }
  work = task([copy] { return cudaMemcpy3D(&copy); });
  return cudaSuccess;
}

inline cudaError_t prepare(cudaMemsetParams fill, Task& work) {
  const size_t size = fill.elementSize, width = size * fill.width;
  if (const auto error = require(size == 1 || size == 2 || size == 4)) return error;
  if (fill.height == 1) fill.pitch = width;
  work = task([=] {
    if (const auto error = cudaMemset2D(fill.dst, fill.pitch, int(fill.value), width, fill.height))
      return error;
    for (size_t row = 0; size > 1 && row < fill.height; ++row) {
      char* const bytes = static_cast<char*>(fill.dst) + row * fill.pitch;
      for (size_t at = 0; at < width; ++at) bytes[at] = char(fill.value >> 8 * (at & (size - 1)));
    }
    return cudaSuccess;
  });
  return check_rows(fill.dst, fill.pitch, width, fill.height);
}

inline cudaError_t prepare(cudaMemAllocNodeParams& wanted, Task& work) {
  if (const auto error = require(wanted.bytesize && is_on_device(wanted.poolProps))) return error;
  auto* const reservation = new Reservation;
  work = Task(reservation);
  reservation->bytes = wanted.bytesize;
  const cudaError_t error =
      Heap::get().allocate(&reservation->memory, wanted.bytesize, cudaMemoryTypeDevice);
  Heap::get().amend(reservation->memory, [&](Allocation& made) { made.lease = reservation; });
  wanted.dptr = reservation->memory;
  return error;
}

inline cudaError_t prepare(cudaMemFreeNodeParams freed, Task& work) {
  const Allocation found = Heap::get().find(freed.dptr);
  if (const auto error = require(found.lease && found.start == uintptr_t(freed.dptr))) return error;
  found.lease->retain();
  work = task([lease = found.lease, owner = Task(found.lease)] { return lease->end(); });
  return cudaSuccess;
}

// It fills in the parameters that are results. After an error the node is as it was.
inline cudaError_t configure(Node& node, cudaGraphNodeParams& given) {
  cudaGraphNodeParams params = given;
  Task work;
  cudaError_t error = status();
  if (error) return error;
  switch (params.type) {
    case cudaGraphNodeTypeKernel:
      error = prepare(params.kernel,
                      node.attributes.get(cudaLaunchAttributeCooperative).cooperative, work);
      break;
    case cudaGraphNodeTypeMemcpy:
      error = prepare(params.memcpy.copyParams, work);
      break;
    case cudaGraphNodeTypeMemset:
      error = prepare(params.memset, work);
      break;
    case cudaGraphNodeTypeMemAlloc:
      error = prepare(params.alloc, work);
      given.alloc.dptr = params.alloc.dptr;
      break;
    case cudaGraphNodeTypeMemFree:
      error = prepare(params.free, work);
      break;
    case cudaGraphNodeTypeHost:
      error = require(params.host.fn);
      work = task([call = params.host] { call.fn(call.userData); });
      break;
    case cudaGraphNodeTypeEventRecord:
      work = task([event = params.eventRecord.event] { event->time = seconds(); });
      [[fallthrough]];
    case cudaGraphNodeTypeWaitEvent:
      error = require(params.eventRecord.event);
      break;
    case cudaGraphNodeTypeGraph:
      if ((error = cudaGraphClone(&params.graph.graph, given.graph.graph))) break;
      node.drop_bodies();
      node.bodies.add(params.graph.graph);
      break;
    case cudaGraphNodeTypeConditional: {
      const cudaConditionalNodeParams& choice = params.conditional;
      const unsigned most = choice.type == cudaGraphCondTypeIf      ? 2
                            : choice.type == cudaGraphCondTypeWhile ? 1
                                                                    : UINT_MAX;
      if ((error = require(choice.handle && choice.size - 1 < most && !node.bodies.size()))) break;
      while (node.bodies.size() < choice.size) node.bodies.add(new Graph);
      given.conditional.phGraph_out = node.bodies.begin();
      break;
    }
    default:
      error = require(params.type == cudaGraphNodeTypeEmpty);
  }
  if (!error) node.params = params, node.work = work;
  return error;
}

inline cudaError_t add_node(cudaGraphNode_t* out, cudaGraph_t handle,
                            const cudaGraphNode_t* dependencies, size_t count,
                            cudaGraphNodeParams& params, bool cooperative = false) {
  if (const auto error = require(out && handle && (dependencies || !count))) return error;
  Node node;
  node.graph = Graph::of(handle);
  node.index = node.graph->nodes.size();
  for (size_t i = 0; i < count; ++i) {
    Node* const dependency = Node::of(dependencies[i]);
    if (const auto error =
            require(node.graph->holds(dependency) && !node.dependencies.has(dependency)))
      return error;
    node.dependencies.add(dependency);
  }
  if (cudaLaunchAttributeValue value{}; cooperative) {
    value.cooperative = 1;
    node.attributes.set(cudaLaunchAttributeCooperative, &value);
  }
  Node* const added = new Node(node);
  if (const auto error = configure(*added, params)) return delete added, error;
  node.graph->nodes.add(added);
  return answer(out, added);
}

inline cudaError_t set_node(Node* node, cudaGraphNodeParams params) {
  const bool is_fixed = params.type >= cudaGraphNodeTypeMemAlloc;
  if (const auto error = require(node && node->params.type == params.type && !is_fixed))
    return error;
  return configure(*node, params);
}

// Null unless it has that type.
inline Node* node_of(cudaGraphNode_t handle, cudaGraphNodeType type) {
  return handle && Node::of(handle)->params.type == type ? Node::of(handle) : nullptr;
}

}  // namespace cuwheel CUWHEEL_PRIVATE
