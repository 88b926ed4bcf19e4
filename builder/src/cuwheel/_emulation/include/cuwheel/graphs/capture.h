// Stream capture, with CUDA's rules about what may be called during one.
#pragma once

#include "nodes.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Capture {
  Graph* graph;
  bool owns_graph;
  cudaStreamCaptureMode mode;
  unsigned long long id;
  const void* origin;
  pthread_t thread = pthread_self();
  bool is_valid = true;

  cudaError_t invalidate(cudaError_t error) { return is_valid = false, error; }
};

// A stream that takes part in a capture, or an event that was recorded in one.
struct Branch {
  const void* handle;  // Null once it is destroyed.
  Capture* capture;
  List<cudaGraphNode_t> tips;  // What the next node depends on.
  bool is_stream, is_blocking;

  void follow(const cudaGraphNode_t* nodes, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      if (!tips.has(nodes[i])) tips.add(nodes[i]);
    }
  }
};

class Captures final : public Recorder {
 public:
  static inline thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

  static Captures& get() {
    static Captures& all = *new Captures;
    return all;
  }

  // Without a graph, it makes one.
  cudaError_t begin(cudaStream_t stream, Graph* graph, const cudaGraphNode_t* tips, size_t count,
                    cudaStreamCaptureMode mode) {
    const Lock lock(mutex_);
    if (is_legacy(stream)) return cudaErrorStreamCaptureUnsupported;
    if (branch(stream)) return cudaErrorIllegalState;
    join(stream, new Capture{graph ? graph : new Graph, !graph, mode, ++count_, key(stream)})
        .follow(tips, count);
    any_recorder = this;
    return cudaSuccess;
  }

  cudaError_t end(cudaStream_t stream, cudaGraph_t* out) {
    const Lock lock(mutex_);
    if (out) *out = nullptr;
    const Branch* const origin = branch(stream);
    if (!origin) return cudaErrorIllegalState;
    Capture* const capture = origin->capture;
    if (capture->origin != origin->handle)
      return capture->invalidate(cudaErrorStreamCaptureUnmatched);
    cudaError_t error = cudaSuccess;
    if (!is_joined(*origin)) error = cudaErrorStreamCaptureUnjoined;
    if (!capture->is_valid) error = cudaErrorStreamCaptureInvalidated;
    if (capture->mode != cudaStreamCaptureModeRelaxed &&
        !pthread_equal(capture->thread, pthread_self())) {
      error = cudaErrorStreamCaptureWrongThread;
    }
    if (out && !error) {
      *out = capture->graph;
    } else if (capture->owns_graph) {
      delete capture->graph;
    }
    for (Branch* each : List<Branch*>(branches_)) {
      if (each->capture == capture) branches_.remove(each), delete each;
    }
    delete capture;
    if (!branches_.size()) any_recorder = nullptr;
    return error;
  }

  // `visit` gets null for a stream that is not being captured.
  template <class Visit>
  cudaError_t inspect(cudaStream_t stream, Visit visit) {
    const Lock lock(mutex_);
    return blocker(stream) ? cudaErrorStreamCaptureImplicit : visit(branch(stream));
  }

  bool affects(cudaStream_t stream) override {
    const Lock lock(mutex_);
    return branch(stream) || blocker(stream);
  }

  cudaError_t add(cudaStream_t stream, const Task& work) override {
    const Lock lock(mutex_);
    auto params = blank_node(cudaGraphNodeTypeEmpty);
    if (const auto error = append(stream, params)) return error;
    Node& node = *Node::of(branch(stream)->tips[0]);
    node.params.type = cudaGraphNodeTypeKernel;
    node.work = work;
    return cudaSuccess;
  }

  cudaError_t add(cudaStream_t stream, cudaGraphNodeParams& params, bool cooperative) override {
    const Lock lock(mutex_);
    return append(stream, params, cooperative);
  }

  cudaError_t record(cudaEvent_t event, cudaStream_t stream, unsigned flags) override {
    const Lock lock(mutex_);
    if (auto params = record_node(event); flags == cudaEventRecordExternal)
      return append(stream, params);
    if (const auto error = check(stream)) return error;
    const Branch& source = *branch(stream);
    branches_.add(new Branch{event, source.capture, source.tips, false, false});
    event->time = -1;
    return cudaSuccess;
  }

  cudaError_t wait(cudaStream_t stream, cudaEvent_t event, unsigned flags) override {
    const Lock lock(mutex_);
    Branch* const mark = find(event);
    if (!branch(stream) && !blocker(stream)) {
      if (!mark) return cudaSuccess;
      if (is_legacy(stream)) return mark->capture->invalidate(cudaErrorStreamCaptureImplicit);
      join(stream, mark->capture);
    }
    if (auto params = wait_node(event); flags == cudaEventWaitExternal)
      return append(stream, params);
    if (const auto error = check(stream)) return error;
    Branch& waiter = *branch(stream);
    if (!mark)
      return event->time < 0 ? cudaSuccess
                             : waiter.capture->invalidate(cudaErrorStreamCaptureIsolation);
    if (mark->capture != waiter.capture) {
      return waiter.capture->invalidate(mark->capture->invalidate(cudaErrorStreamCaptureMerge));
    }
    waiter.follow(mark->tips.begin(), mark->tips.size());
    return cudaSuccess;
  }

  cudaError_t intrude(Intrusion how, void* handle) override {
    const Lock lock(mutex_);
    if (how == kOnStream) {
      const auto stream = static_cast<cudaStream_t>(handle);
      if (Branch* own = branch(stream))
        return own->capture->invalidate(cudaErrorStreamCaptureUnsupported);
      return blocker(stream) ? check(stream) : cudaSuccess;
    }
    if (Branch* mark = how == kOnEvent ? find(handle) : nullptr)
      return mark->capture->invalidate(cudaErrorCapturedEvent);
    cudaError_t error = cudaSuccess;
    for (Branch* each : branches_) {
      if (how == kOnDevice || is_guarded(*each->capture))
        error = each->capture->invalidate(cudaErrorStreamCaptureUnsupported);
    }
    return error;
  }

  void forget(void* handle) override {
    const Lock lock(mutex_);
    if (Branch* found = find(handle)) found->handle = nullptr;
  }

 private:
  // Another library's stream is never looked into.
  static const void* key(cudaStream_t stream) {
    return is_created(stream) ? stream : &Stream::of(stream);
  }
  static bool is_legacy(cudaStream_t stream) { return key(stream) == key(cudaStreamLegacy); }

  // Whether it forbids this thread the calls that may synchronise.
  static bool is_guarded(const Capture& capture) {
    if (thread_mode == cudaStreamCaptureModeRelaxed || capture.mode == cudaStreamCaptureModeRelaxed)
      return false;
    return pthread_equal(capture.thread, pthread_self()) ||
           (thread_mode == cudaStreamCaptureModeGlobal &&
            capture.mode == cudaStreamCaptureModeGlobal);
  }

  Branch* find(const void* handle) const {
    for (Branch* each : branches_) {
      if (each->handle && each->handle == handle) return each;
    }
    return nullptr;
  }
  Branch* branch(cudaStream_t stream) const { return find(key(stream)); }

  // A captured stream that this one, being the legacy stream, would wait for.
  Branch* blocker(cudaStream_t stream) const {
    for (Branch* each : branches_) {
      if (each->is_blocking && each->handle && is_legacy(stream)) return each;
    }
    return nullptr;
  }

  Branch& join(cudaStream_t stream, Capture* capture) {
    branches_.add(new Branch{key(stream), capture, {}, true, !Stream::of(stream).flags});
    return *branch(stream);
  }

  // Whether the stream can take work.
  cudaError_t check(cudaStream_t stream) const {
    if (Branch* other = blocker(stream))
      return other->capture->invalidate(cudaErrorStreamCaptureImplicit);
    const Branch* const own = branch(stream);
    return own && own->capture->is_valid ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
  }

  cudaError_t append(cudaStream_t stream, cudaGraphNodeParams& params, bool cooperative = false) {
    if (const auto error = check(stream)) return error;
    Branch& own = *branch(stream);
    cudaGraphNode_t node = nullptr;
    if (const auto error = add_node(&node, own.capture->graph, own.tips.begin(), own.tips.size(),
                                    params, cooperative))
      return error;
    own.tips = {};
    own.tips.add(node);
    return cudaSuccess;
  }

  // Whether the origin has waited for all the work of the other streams.
  bool is_joined(const Branch& origin) const {
    List<bool> reached;
    while (reached.size() < origin.capture->graph->nodes.size()) reached.add(false);
    List<cudaGraphNode_t> found = origin.tips;
    for (size_t i = 0; i < found.size(); ++i) {
      const Node& node = *Node::of(found[i]);
      if (std::exchange(reached[node.index], true)) continue;
      for (Node* dependency : node.dependencies) found.add(dependency);
    }
    for (const Branch* each : branches_) {
      if (each->capture != origin.capture || !each->is_stream) continue;
      for (cudaGraphNode_t tip : each->tips) {
        if (!reached[Node::of(tip)->index]) return false;
      }
    }
    return true;
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  List<Branch*> branches_;
  unsigned long long count_ = 0;
};

inline cudaError_t require_nodes(const Graph& graph, const cudaGraphNode_t* nodes, size_t count) {
  bool valid = nodes || !count;
  for (size_t i = 0; valid && i < count; ++i) valid = graph.holds(nodes[i]);
  return require(valid);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  if (const auto error = cuwheel::require(mode <= cudaStreamCaptureModeRelaxed)) return error;
  return cuwheel::status(cuwheel::Captures::get().begin(stream, nullptr, nullptr, 0, mode));
}
inline cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t handle,
                                                 const cudaGraphNode_t* dependencies,
                                                 const cudaGraphEdgeData*, size_t count,
                                                 cudaStreamCaptureMode mode) {
  cuwheel::Graph* const graph = cuwheel::Graph::of(handle);
  if (const auto error = cuwheel::require(graph && mode <= cudaStreamCaptureModeRelaxed))
    return error;
  if (const auto error = cuwheel::require_nodes(*graph, dependencies, count)) return error;
  return cuwheel::status(cuwheel::Captures::get().begin(stream, graph, dependencies, count, mode));
}
inline cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* out) {
  return cuwheel::status(cuwheel::Captures::get().end(stream, out));
}
inline cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  if (mode) std::swap(*mode, cuwheel::Captures::thread_mode);
  return cuwheel::require(mode);
}

inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* state,
                                            unsigned long long* id, cudaGraph_t* graph,
                                            const cudaGraphNode_t** dependencies,
                                            const cudaGraphEdgeData** data, size_t* count) {
  if (const auto error = cuwheel::answer(state, cudaStreamCaptureStatusNone)) return error;
  return cuwheel::status(
      cuwheel::Captures::get().inspect(stream, [&](const cuwheel::Branch* branch) {
        if (!branch) return cudaSuccess;
        *state = branch->capture->is_valid ? cudaStreamCaptureStatusActive
                                           : cudaStreamCaptureStatusInvalidated;
        if (id) *id = branch->capture->id;
        if (graph) *graph = branch->capture->graph;
        if (dependencies) *dependencies = branch->tips.begin();
        if (data) *data = nullptr;
        if (count) *count = branch->tips.size();
        return cudaSuccess;
      }));
}
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* state,
                                            unsigned long long* id = nullptr,
                                            cudaGraph_t* graph = nullptr,
                                            const cudaGraphNode_t** dependencies = nullptr,
                                            size_t* count = nullptr) {
  return cudaStreamGetCaptureInfo(stream, state, id, graph, dependencies, nullptr, count);
}
inline cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* state) {
  return cudaStreamGetCaptureInfo(stream, state);
}

inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                       cudaGraphNode_t* dependencies, size_t count,
                                                       unsigned flags = 0) {
  return cuwheel::status(cuwheel::Captures::get().inspect(stream, [&](cuwheel::Branch* branch) {
    if (!branch) return cudaErrorIllegalState;
    if (const auto error = cuwheel::require_nodes(*branch->capture->graph, dependencies, count))
      return error;
    if (flags == cudaStreamSetCaptureDependencies) branch->tips = {};
    branch->follow(dependencies, count);
    return cudaSuccess;
  }));
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                       cudaGraphNode_t* dependencies,
                                                       const cudaGraphEdgeData*, size_t count,
                                                       unsigned flags = 0) {
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, count, flags);
}
