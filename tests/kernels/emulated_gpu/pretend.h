// Lets the emulated runtime pose as other machines. It is included after <cuda_runtime.h>.
//
//   PRETEND_GPUS   "70:8192 52:4096": each GPU's compute capability and MiB
//   PRETEND_LACKS  any of "pools", "managed" and "peers"
//   PRETEND_UNUSED a GPU that must never be selected, which creates a context
//   PRETEND_BUSY   while it is set, no stream or event has finished
//   PRETEND_FAULT  while it is set, waiting for a stream reports an illegal address
//   PRETEND_TRACE  while it is set, the calls that order work are printed
#pragma once

#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace pretend {

struct Gpu {
  int capability;
  size_t mebibytes;
};

inline const std::vector<Gpu>& gpus() {
  static const auto& all = *[] {
    auto* found = new std::vector<Gpu>;
    std::istringstream text(getenv("PRETEND_GPUS") ? getenv("PRETEND_GPUS") : "");
    char colon;
    for (Gpu gpu; text >> gpu.capability >> colon >> gpu.mebibytes;) found->push_back(gpu);
    return found;
  }();
  return all;
}

inline bool lacks(const char* feature) {
  return getenv("PRETEND_LACKS") && strstr(getenv("PRETEND_LACKS"), feature);
}

inline thread_local int current = 0;

template <class... Values>
cudaError_t trace(cudaError_t status, const char* format, Values... values) {
  if (getenv("PRETEND_TRACE")) {
    printf("cuda:%d ", current);
    printf(format, values...);
    puts("");
    fflush(stdout);
  }
  return status;
}

inline unsigned long number(const void* handle) { return reinterpret_cast<unsigned long>(handle); }

inline cudaError_t count(int* out) {
  *out = gpus().empty() ? 1 : static_cast<int>(gpus().size());
  return cudaSuccess;
}

inline cudaError_t select(int device) {
  if (getenv("PRETEND_UNUSED") && atoi(getenv("PRETEND_UNUSED")) == device) abort();
  current = device;
  return cudaSuccess;
}

inline cudaError_t properties(cudaDeviceProp* out, int device) {
  const cudaError_t status = cudaGetDeviceProperties(out, 0);
  if (gpus().empty()) return status;
  out->major = gpus()[device].capability / 10;
  out->minor = gpus()[device].capability % 10;
  out->totalGlobalMem = gpus()[device].mebibytes << 20;
  return status;
}

inline cudaError_t attribute(int* out, cudaDeviceAttr which, int device) {
  const cudaError_t status = cudaDeviceGetAttribute(out, which, 0);
  cudaDeviceProp gpu;
  properties(&gpu, device);
  if (which == cudaDevAttrComputeCapabilityMajor) *out = gpu.major;
  if (which == cudaDevAttrComputeCapabilityMinor) *out = gpu.minor;
  if (which == cudaDevAttrMemoryPoolsSupported && lacks("pools")) *out = 0;
  if (which == cudaDevAttrConcurrentManagedAccess && lacks("managed")) *out = 0;
  return status;
}

template <class Kernel>
cudaError_t describe(cudaFuncAttributes* out, Kernel kernel) {
  const cudaError_t status = cudaFuncGetAttributes(out, kernel);
  out->ptxVersion = gpus().empty() ? 80 : gpus()[current].capability;
  return status;
}

inline cudaError_t create_pool(cudaMemPool_t* out, const cudaMemPoolProps* wanted) {
  cudaMemPoolProps settings = *wanted;
  settings.location.id -= current;
  return lacks("pools") ? cudaErrorNotSupported : cudaMemPoolCreate(out, &settings);
}

inline thread_local std::string recorded;  // Where this thread's last event was.

inline cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
  recorded = "cuda:" + std::to_string(current) + " " + std::to_string(number(stream));
  return cudaEventRecord(event, stream);
}

inline cudaError_t free_on(void* data, cudaStream_t stream) {
  return trace(cudaFreeAsync(data, stream), "%lu frees", number(stream));
}

inline cudaError_t free_now(void* data) { return trace(cudaFree(data), "%s awaited", "all"); }

inline cudaError_t query() { return getenv("PRETEND_BUSY") ? cudaErrorNotReady : cudaSuccess; }

inline cudaError_t synchronize(cudaStream_t stream) {
  const cudaError_t status = trace(cudaStreamSynchronize(stream), "%lu awaited", number(stream));
  return getenv("PRETEND_FAULT") ? cudaErrorIllegalAddress : status;
}

}  // namespace pretend

#define cudaGetDeviceCount pretend::count
#define cudaGetDevice(out) (*(out) = pretend::current, cudaSuccess)
#define cudaSetDevice pretend::select
#define cudaGetDeviceProperties pretend::properties
#define cudaDeviceGetAttribute pretend::attribute
#define cudaFuncGetAttributes pretend::describe
#define cudaMemPoolCreate pretend::create_pool
#define cudaDeviceCanAccessPeer(out, device, peer) (*(out) = !pretend::lacks("peers"), cudaSuccess)
#define cudaDeviceEnablePeerAccess(peer, flags) pretend::trace(cudaSuccess, "reaches %d", peer)
#define cudaMemPoolSetAccess(pool, list, count) \
  pretend::trace(cudaSuccess, "opens its pool to %d", (list)->location.id)
#define cudaMemcpyPeerAsync(to, target, from, source, bytes, stream)                             \
  pretend::trace(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copies %d to %d", \
                 source, target)
#define cudaEventRecord pretend::record
#define cudaStreamWaitEvent(stream, event, flags)                             \
  pretend::trace(cudaStreamWaitEvent(stream, event, flags), "%lu follows %s", \
                 pretend::number(stream), pretend::recorded.c_str())
#define cudaFree pretend::free_now
#define cudaFreeAsync pretend::free_on
#define cudaStreamQuery(stream) pretend::query()
#define cudaEventQuery(event) pretend::query()
#define cudaStreamSynchronize pretend::synchronize
#define cudaDeviceSynchronize() pretend::trace(cudaDeviceSynchronize(), "%s awaited", "all")
