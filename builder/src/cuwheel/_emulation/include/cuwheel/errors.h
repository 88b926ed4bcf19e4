// Error codes, each host thread's last error, and the fault that outlasts a call.
#pragma once

#include <stdio.h>

#include <atomic>

#include "qualifiers.h"

#define CUWHEEL_ERRORS(X)                                                                \
  X(cudaSuccess, 0, "no error")                                                          \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                        \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                       \
  X(cudaErrorInitializationError, 3, "initialization error")                             \
  X(cudaErrorCudartUnloading, 4, "the runtime is unloading")                             \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                  \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                            \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                 \
  X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                         \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid direction of a copy")                  \
  X(cudaErrorStubLibrary, 34, "the driver is a stub")                                    \
  X(cudaErrorInsufficientDriver, 35, "the driver is too old")                            \
  X(cudaErrorCallRequiresNewerDriver, 36, "the call needs a newer driver")               \
  X(cudaErrorDevicesUnavailable, 46, "the devices are busy")                             \
  X(cudaErrorMissingConfiguration, 52, "a kernel was called without a launch")           \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                       \
  X(cudaErrorNoDevice, 100, "there is no device")                                        \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                               \
  X(cudaErrorInvalidKernelImage, 200, "invalid kernel image")                            \
  X(cudaErrorDeviceUninitialized, 201, "there is no context")                            \
  X(cudaErrorNoKernelImageForDevice, 209, "there is no code for this device")            \
  X(cudaErrorECCUncorrectable, 214, "the memory is damaged")                             \
  X(cudaErrorUnsupportedLimit, 215, "unsupported limit")                                 \
  X(cudaErrorPeerAccessUnsupported, 217, "the devices cannot be peers")                  \
  X(cudaErrorInvalidPtx, 218, "invalid PTX")                                             \
  X(cudaErrorJitCompilerNotFound, 221, "there is no compiler for PTX")                   \
  X(cudaErrorUnsupportedPtxVersion, 222, "the PTX is too new")                           \
  X(cudaErrorInvalidSource, 300, "invalid source")                                       \
  X(cudaErrorFileNotFound, 301, "file not found")                                        \
  X(cudaErrorOperatingSystem, 304, "a system call failed")                               \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                      \
  X(cudaErrorIllegalState, 401, "illegal state")                                         \
  X(cudaErrorSymbolNotFound, 500, "symbol not found")                                    \
  X(cudaErrorNotReady, 600, "device not ready")                                          \
  X(cudaErrorIllegalAddress, 700, "illegal memory access")                               \
  X(cudaErrorLaunchOutOfResources, 701, "the launch needs too many resources")           \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                 \
  X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is on already")                 \
  X(cudaErrorPeerAccessNotEnabled, 705, "peer access is off")                            \
  X(cudaErrorContextIsDestroyed, 709, "the context is gone")                             \
  X(cudaErrorAssert, 710, "device-side assert triggered")                                \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is registered already")       \
  X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered")               \
  X(cudaErrorHardwareStackError, 714, "stack error")                                     \
  X(cudaErrorIllegalInstruction, 715, "illegal instruction")                             \
  X(cudaErrorMisalignedAddress, 716, "misaligned address")                               \
  X(cudaErrorInvalidAddressSpace, 717, "invalid address space")                          \
  X(cudaErrorInvalidPc, 718, "invalid program counter")                                  \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                           \
  X(cudaErrorNotPermitted, 800, "operation not permitted")                               \
  X(cudaErrorNotSupported, 801, "operation not supported")                               \
  X(cudaErrorSystemNotReady, 802, "the system is not ready")                             \
  X(cudaErrorSystemDriverMismatch, 803, "the driver's parts do not match")               \
  X(cudaErrorCompatNotSupportedOnDevice, 804, "the device has no forward compatibility") \
  X(cudaErrorUnknown, 999, "unknown error")

enum cudaError : int {
#define CUWHEEL_ERROR(name, number, text) name = number,
  CUWHEEL_ERRORS(CUWHEEL_ERROR)
#undef CUWHEEL_ERROR
};
using cudaError_t = cudaError;

namespace cuwheel CUWHEEL_PRIVATE {

// What stopped a kernel. The first of several wins.
struct Fault {
  std::atomic<bool> claimed{false};
  std::atomic<cudaError_t> code{cudaSuccess};
  char text[1024] = {};

  void set(cudaError_t error, const char* message) {
    if (claimed.exchange(true)) return;
    snprintf(text, sizeof text, "%s", message);
    code = error;
  }
};

inline Fault sticky;
inline thread_local cudaError_t last_error = cudaSuccess;

// What a call returns that would have returned `error`, but for an earlier fault.
inline cudaError_t status(cudaError_t error = cudaSuccess) {
  if (const cudaError_t fault = sticky.code) error = fault;
  if (error) last_error = error;
  return error;
}

inline cudaError_t require(bool holds, cudaError_t error = cudaErrorInvalidValue) {
  return status(holds ? cudaSuccess : error);
}

// The whole of a call that only reports a value.
template <class T, class Value>
cudaError_t answer(T* out, Value value) {
  if (out) *out = value;
  return require(out);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaPeekAtLastError() { return cuwheel::status(cuwheel::last_error); }

inline cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  cuwheel::last_error = cudaSuccess;
  return error;
}

inline const char* cudaGetErrorName(cudaError_t error) {
#define CUWHEEL_ERROR(name, number, text) \
  if (error == name) return #name;
  CUWHEEL_ERRORS(CUWHEEL_ERROR)
#undef CUWHEEL_ERROR
  return "unrecognized error code";
}

inline const char* cudaGetErrorString(cudaError_t error) {
  if (error && error == cuwheel::sticky.code) return cuwheel::sticky.text;
#define CUWHEEL_ERROR(name, number, text) \
  if (error == name) return text;
  CUWHEEL_ERRORS(CUWHEEL_ERROR)
#undef CUWHEEL_ERROR
  return cudaGetErrorName(error);
}
