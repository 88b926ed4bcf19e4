// Where a stream's work goes. It is done by the time that its call returns, which is one of the
// orders that CUDA allows, unless a kernel asked for it or the stream is being captured.
#pragma once

#include "block.h"
#include "task.h"

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
struct cudaGraphNodeParams;

#define cudaStreamLegacy (reinterpret_cast<cudaStream_t>(1))
#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))
#define cudaStreamTailLaunch (reinterpret_cast<cudaStream_t>(3))
#define cudaStreamFireAndForget (reinterpret_cast<cudaStream_t>(4))

namespace cuwheel CUWHEEL_PRIVATE {

inline bool is_created(cudaStream_t stream) { return reinterpret_cast<uintptr_t>(stream) > 4; }

// Stream capture. It is behind an interface so that only the files that begin one compile it.
class Recorder {
 public:
  // Calls that a capture cannot record. They fail, and invalidate it. An unsafe one may wait for
  // other work, and is allowed or not by the capture's mode.
  enum Intrusion { kOnStream, kOnEvent, kOnDevice, kUnsafe };

  virtual bool affects(cudaStream_t) = 0;
  virtual cudaError_t add(cudaStream_t, const Task&) = 0;
  virtual cudaError_t add(cudaStream_t, cudaGraphNodeParams&, bool cooperative = false) = 0;
  virtual cudaError_t record(cudaEvent_t, cudaStream_t, unsigned flags) = 0;
  virtual cudaError_t wait(cudaStream_t, cudaEvent_t, unsigned flags) = 0;
  virtual cudaError_t intrude(Intrusion, void* handle) = 0;
  virtual void forget(void* handle) = 0;

 protected:
  ~Recorder() = default;
};

// Null unless some stream is being captured.
inline std::atomic<Recorder*> any_recorder{nullptr};

// While one exists, calls are part of work whose turn has come.
struct Working {
  static inline thread_local bool now = false;
  const bool before = std::exchange(now, true);
  ~Working() { now = before; }
};

inline Recorder* recorder() {
  Recorder* const any = any_recorder;
  return any && !Working::now && !running ? any : nullptr;
}

inline Recorder* recorder(cudaStream_t stream) {
  Recorder* const any = recorder();
  return any && any->affects(stream) ? any : nullptr;
}

inline cudaError_t intrude(Recorder::Intrusion how, void* handle = nullptr) {
  Recorder* const any = recorder();
  return status(any ? any->intrude(how, handle) : cudaSuccess);
}

inline bool is_deferred(cudaStream_t stream) { return running || recorder(stream); }

inline cudaError_t defer(cudaStream_t stream, const Task& work) {
  if (Recorder* const capture = recorder(stream)) return status(capture->add(stream, work));
  // Another thread has just ended the capture.
  if (!running) return status(work());
  running->grid().offspring->add(work, stream == cudaStreamTailLaunch);
  return cudaSuccess;
}

// All work on a stream. It may return an error. It must own what it uses, as a capture keeps it.
template <class Work>
cudaError_t submit(cudaStream_t stream, Work work) {
  if (const auto error = status()) return error;
  if (is_deferred(stream)) return defer(stream, task(std::move(work)));
  const Working working;
  return status(result_of(work));
}

}  // namespace cuwheel CUWHEEL_PRIVATE
