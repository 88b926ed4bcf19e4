// The one device, and its settings.
#pragma once

#include "memory.h"
#include "properties.h"

namespace cuwheel CUWHEEL_PRIVATE {

// They are remembered, and bind nothing.
inline struct Settings {
  size_t limits[7] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
} settings;

// Questions about the device are answered after a fault too.
template <class T, class Value>
cudaError_t tell(T* out, int device, Value value) {
  if (device || !out) return last_error = device ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
  *out = value;
  return cudaSuccess;
}

// What clock() is in device code. The C library's counts microseconds.
inline clock_t cycles() { return running ? clock_t(int64_t(1e9 * seconds())) : clock(); }

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaGetDeviceCount(int* out) { return cuwheel::tell(out, 0, 1); }
inline cudaError_t cudaGetDevice(int* out) { return cuwheel::tell(out, 0, 0); }
inline cudaError_t cudaSetDevice(int device) { return cuwheel::tell(&device, device, 0); }
inline cudaError_t cudaRuntimeGetVersion(int* out) { return cuwheel::tell(out, 0, CUDART_VERSION); }
inline cudaError_t cudaDriverGetVersion(int* out) { return cudaRuntimeGetVersion(out); }
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int device) {
  return cuwheel::tell(out, device, cuwheel::properties());
}
inline cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr attribute, int device) {
  const bool known = attribute > 0 && attribute < cudaDevAttrMax;
  return cuwheel::tell(known ? out : nullptr, device, cuwheel::attribute(attribute));
}
inline cudaError_t cudaChooseDevice(int* out, const cudaDeviceProp* wanted) {
  return cuwheel::tell(wanted ? out : nullptr, 0, 0);
}
inline cudaError_t cudaSetValidDevices(int* devices, int count) {
  if (const auto error = cuwheel::require(count == 0 || (count == 1 && devices))) return error;
  return cudaSetDevice(count ? *devices : 0);
}
inline cudaError_t cudaDeviceGetPCIBusId(char* out, int size, int device) {
  if (const auto error = cuwheel::tell(size > 0 ? out : nullptr, device, '\0')) return error;
  return cuwheel::require(snprintf(out, size, "%s", "0000:00:00.0") < size);
}
inline cudaError_t cudaDeviceGetByPCIBusId(int* out, const char* id) {
  if (const auto error = cuwheel::require(id && strchr(id, ':'))) return error;
  return cuwheel::tell(out, id[strspn(id, "0:.")], 0);
}

inline cudaError_t cudaDeviceGetP2PAttribute(int*, cudaDeviceP2PAttr, int, int) {
  return cuwheel::status(cudaErrorInvalidDevice);
}
inline cudaError_t cudaDeviceCanAccessPeer(int* out, int device, int peer) {
  return cuwheel::tell(out, device | peer, 0);
}
inline cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
  return cuwheel::status(cudaErrorInvalidDevice);
}
inline cudaError_t cudaDeviceDisablePeerAccess(int) {
  return cuwheel::status(cudaErrorInvalidDevice);
}

inline cudaError_t cudaSetDeviceFlags(unsigned flags) {
  const bool valid =
      flags <= cudaDeviceMask && __builtin_popcount(flags & cudaDeviceScheduleMask) < 2;
  return cuwheel::answer(valid ? &cuwheel::settings.flags : nullptr, flags | cudaDeviceMapHost);
}
inline cudaError_t cudaGetDeviceFlags(unsigned* out) {
  return cuwheel::answer(out, cuwheel::settings.flags);
}
inline cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  if (const auto error = cudaSetDevice(device)) return error;
  return flags == cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(device_flags)
                                              : cuwheel::require(!flags);
}
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  return cuwheel::answer(&cuwheel::settings.cache, cache);
}
inline cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* out) {
  return cuwheel::answer(out, cuwheel::settings.cache);
}
// Banks have had a fixed size since compute capability 5.0.
inline cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cuwheel::status(); }
inline cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* out) {
  return cuwheel::answer(out, cudaSharedMemBankSizeFourByte);
}
inline cudaError_t cudaDeviceGetLimit(size_t* out, cudaLimit limit) {
  if (const auto error = cuwheel::require(limit <= cudaLimitPersistingL2CacheSize)) return error;
  return cuwheel::answer(out, cuwheel::settings.limits[limit]);
}
inline cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  if (const auto error = cuwheel::require(limit <= cudaLimitPersistingL2CacheSize)) return error;
  return cuwheel::answer(&cuwheel::settings.limits[limit], value);
}
inline cudaError_t cudaCtxResetPersistingL2Cache() { return cuwheel::status(); }

inline cudaError_t cudaDeviceSynchronize() {
  if (cuwheel::running && cuwheel::running->grid().offspring->any()) {
    cuwheel::running->fail(
        cudaErrorUnsupportedDevSideSync, cuwheel::Site::here(),
        "a kernel cannot wait for its children. Launch the rest into cudaStreamTailLaunch");
  }
  fflush(stdout);  // What kernels have printed is due now.
  return cuwheel::intrude(cuwheel::Recorder::kOnDevice);
}
inline cudaError_t cudaDeviceReset() {
  new (&cuwheel::sticky) cuwheel::Fault;
  cuwheel::settings = {};
  return cuwheel::last_error = cudaSuccess;
}

// CUDA 13 has dropped these, so projects define them. As templates, ours give way.
#define CUWHEEL_OLD_NAME(old, current)      \
  template <class... Arguments>             \
  cudaError_t old(Arguments... arguments) { \
    return current(arguments...);           \
  }
CUWHEEL_OLD_NAME(cudaThreadSynchronize, cudaDeviceSynchronize)
CUWHEEL_OLD_NAME(cudaThreadExit, cudaDeviceReset)
CUWHEEL_OLD_NAME(cudaThreadGetLimit, cudaDeviceGetLimit)
CUWHEEL_OLD_NAME(cudaThreadSetLimit, cudaDeviceSetLimit)
CUWHEEL_OLD_NAME(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig)
CUWHEEL_OLD_NAME(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig)
#undef CUWHEEL_OLD_NAME
