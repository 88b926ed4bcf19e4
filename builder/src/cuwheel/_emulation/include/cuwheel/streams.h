// Streams and events.
#pragma once

#include "launch_attributes.h"

struct CUstream_st {};
struct CUevent_st {
  unsigned flags;
  std::atomic<double> time;  // Negative until it is recorded.
};
using cudaHostFn_t = void (*)(void*);
using cudaStreamCallback_t = void (*)(cudaStream_t, cudaError_t, void*);

namespace cuwheel CUWHEEL_PRIVATE {

constexpr int kGreatestPriority = -5;

struct Stream : CUstream_st {
  static inline std::atomic<unsigned long long> count{0};
  unsigned flags = 0;
  unsigned long long id = ++count;
  Attributes attributes;

  static Stream& of(cudaStream_t handle) {
    if (is_created(handle)) return *static_cast<Stream*>(handle);
    static Stream legacy;
    static thread_local Stream own;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (!handle) return own;
#endif
    return handle == cudaStreamPerThread ? own : legacy;
  }
};

inline cudaError_t require_handle(bool valid) {
  return require(valid, cudaErrorInvalidResourceHandle);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
  if (out) *out = nullptr;  // Or else the compiler warns callers that check no status.
  if (const auto error = cuwheel::require(out && flags <= cudaStreamNonBlocking)) return error;
  auto* const stream = new cuwheel::Stream;
  stream->flags = flags;
  return cuwheel::answer(out, stream);
}
inline cudaError_t cudaStreamCreate(cudaStream_t* out) { return cudaStreamCreateWithFlags(out, 0); }
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (!cuwheel::is_created(stream)) return cuwheel::require_handle(false);
  if (auto* capture = cuwheel::recorder()) capture->forget(stream);
  delete static_cast<cuwheel::Stream*>(stream);
  return cuwheel::status();
}

inline cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                          cudaStreamAttrValue* out) {
  return cuwheel::answer(out, cuwheel::Stream::of(stream).attributes.get(id));
}
inline cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                          const cudaStreamAttrValue* value) {
  return cuwheel::Stream::of(stream).attributes.set(id, value);
}
inline cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  cuwheel::Stream::of(to).attributes = cuwheel::Stream::of(from).attributes;
  return cuwheel::status();
}
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* out, unsigned flags, int priority) {
  if (const auto error = cudaStreamCreateWithFlags(out, flags)) return error;
  cudaStreamAttrValue value{};
  if (priority < 0)
    value.priority = priority < cuwheel::kGreatestPriority ? cuwheel::kGreatestPriority : priority;
  return cudaStreamSetAttribute(*out, cudaStreamAttributePriority, &value);
}
inline cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* out) {
  return cuwheel::answer(
      out, cuwheel::Stream::of(stream).attributes.get(cudaStreamAttributePriority).priority);
}
inline cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = cuwheel::kGreatestPriority;
  return cuwheel::status();
}
inline cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* out) {
  return cuwheel::answer(out, cuwheel::Stream::of(stream).flags);
}
inline cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* out) {
  return cuwheel::answer(out, cuwheel::Stream::of(stream).id);
}
inline cudaError_t cudaStreamGetDevice(cudaStream_t, int* out) { return cuwheel::answer(out, 0); }

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (const auto error = cuwheel::intrude(cuwheel::Recorder::kOnStream, stream)) return error;
  return cuwheel::intrude(cuwheel::Recorder::kUnsafe);
}
inline cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0) {
  if (const auto error = cuwheel::require_handle(event)) return error;
  auto* const capture = cuwheel::recorder();
  return cuwheel::status(capture ? capture->wait(stream, event, flags) : cudaSuccess);
}
inline cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function,
                                         void* data, unsigned flags) {
  if (const auto error = cuwheel::require(function && !flags)) return error;
  if (const auto error = cuwheel::intrude(cuwheel::Recorder::kOnStream, stream)) return error;
  function(stream, cudaSuccess, data);
  return cudaSuccess;
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* out, unsigned flags) {
  if (out) *out = nullptr;
  const bool valid = flags < cudaEventInterprocess || (flags < 8 && flags & cudaEventDisableTiming);
  if (const auto error = cuwheel::require(out && valid)) return error;
  return cuwheel::answer(out, new CUevent_st{flags, {-1}});
}
inline cudaError_t cudaEventCreate(cudaEvent_t* out, unsigned flags = 0) {
  return cudaEventCreateWithFlags(out, flags);
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (const auto error = cuwheel::require_handle(event)) return error;
  return cuwheel::intrude(cuwheel::Recorder::kOnEvent, event);
}
inline cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }
inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const cudaError_t error = cuwheel::require_handle(event);
  if (auto* capture = cuwheel::recorder()) capture->forget(event);
  delete event;
  return error;
}
inline cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = nullptr,
                                            unsigned flags = 0) {
  if (const auto error = cuwheel::require_handle(event)) return error;
  if (auto* capture = cuwheel::recorder()) {
    capture->forget(event);
    if (capture->affects(stream)) return cuwheel::status(capture->record(event, stream, flags));
  }
  if (flags) return cuwheel::status(cudaErrorIllegalState);
  event->time = cuwheel::seconds();
  return cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr) {
  return cudaEventRecordWithFlags(event, stream);
}
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto timed = [](cudaEvent_t event) {
    return event && event->time >= 0 && !(event->flags & cudaEventDisableTiming);
  };
  if (const auto error = cuwheel::require_handle(timed(start) && timed(end))) return error;
  return cuwheel::answer(milliseconds, float(1000 * (end->time - start->time)));
}
