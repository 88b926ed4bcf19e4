// Streams and events. All work is done by the time that its call returns, which is one of the
// orders that CUDA allows.
#pragma once

#include <type_traits>

#include "block.h"

struct CUstream_st {
  unsigned flags;
};
struct CUevent_st {
  unsigned flags;
  std::atomic<double> time;  // Negative until it is recorded.
};
using cudaStream_t = CUstream_st*;
using cudaEvent_t = CUevent_st*;
using cudaHostFn_t = void (*)(void*);
using cudaStreamCallback_t = void (*)(cudaStream_t, cudaError_t, void*);

#define cudaStreamLegacy (reinterpret_cast<cudaStream_t>(1))
#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventWaitDefault 0

namespace cuwheel CUWHEEL_PRIVATE {

inline bool is_created(cudaStream_t stream) { return reinterpret_cast<uintptr_t>(stream) > 2; }

// All work on a stream. It may return an error. It must own what it uses, as a capture keeps it.
template <class Work>
cudaError_t submit(cudaStream_t, Work work) {
  if (const auto error = status()) return error;
  if constexpr (std::is_void_v<decltype(work())>) {
    return work(), status();
  } else {
    return status(work());
  }
}

inline cudaError_t require_handle(bool valid) {
  return require(valid, cudaErrorInvalidResourceHandle);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* out, unsigned flags, int) {
  if (const auto error = cuwheel::require(out && flags <= cudaStreamNonBlocking)) return error;
  return cuwheel::answer(out, new CUstream_st{flags});
}
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
  return cudaStreamCreateWithPriority(out, flags, 0);
}
inline cudaError_t cudaStreamCreate(cudaStream_t* out) { return cudaStreamCreateWithFlags(out, 0); }
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const bool created = cuwheel::is_created(stream);
  if (created) delete stream;
  return cuwheel::require_handle(created);
}
inline cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* out) {
  return cuwheel::answer(out, cuwheel::is_created(stream) ? stream->flags : 0);
}
inline cudaError_t cudaStreamGetPriority(cudaStream_t, int* out) { return cuwheel::answer(out, 0); }
inline cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = 0;
  return cuwheel::status();
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cuwheel::status(); }
inline cudaError_t cudaStreamQuery(cudaStream_t) { return cuwheel::status(); }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t event, unsigned = 0) {
  return cuwheel::require_handle(event);
}
inline cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) {
  if (const auto error = cuwheel::require(function)) return error;
  function(data);
  return cudaSuccess;
}
inline cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function,
                                         void* data, unsigned flags) {
  if (const auto error = cuwheel::require(function && !flags)) return error;
  function(stream, cudaSuccess, data);
  return cudaSuccess;
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* out, unsigned flags) {
  if (const auto error = cuwheel::require(out && flags < 4)) return error;
  return cuwheel::answer(out, new CUevent_st{flags, {-1}});
}
inline cudaError_t cudaEventCreate(cudaEvent_t* out, unsigned flags = 0) {
  return cudaEventCreateWithFlags(out, flags);
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return cuwheel::require_handle(event);
}
inline cudaError_t cudaEventQuery(cudaEvent_t event) { return cuwheel::require_handle(event); }
inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const cudaError_t error = cuwheel::require_handle(event);
  delete event;
  return error;
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t = nullptr) {
  if (event) event->time = cuwheel::seconds();
  return cuwheel::require_handle(event);
}
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto timed = [](cudaEvent_t event) {
    return event && event->time >= 0 && !(event->flags & cudaEventDisableTiming);
  };
  if (const auto error = cuwheel::require_handle(timed(start) && timed(end))) return error;
  return cuwheel::answer(milliseconds, float(1000 * (end->time - start->time)));
}
