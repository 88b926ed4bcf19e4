// Each host thread's last error, and the fault that outlasts a call.
#pragma once

#include <stdio.h>

#include <atomic>

#include "error_codes.h"
#include "qualifiers.h"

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

// For what a GPU would do. Much code checks no status, so it is printed too.
inline cudaError_t unsupported(const char* what) {
  fprintf(stderr, "emulated CUDA: %s\n", what);
  return status(cudaErrorNotSupported);
}

// The whole of a call that only reports a value.
template <class T, class Value>
cudaError_t answer(T* out, Value value) {
  if (out) *out = value;
  return require(out);
}

struct Wording {
  int code;
  const char *name, *text;
};

inline Wording wording(int code) {
#define CUWHEEL_ERROR(name, number, text) {number, #name, *text ? text : #name},
  static constexpr Wording all[] = {CUWHEEL_ERRORS(CUWHEEL_ERROR)};
#undef CUWHEEL_ERROR
  for (const Wording& known : all) {
    if (known.code == code) return known;
  }
  return {code, "unrecognized error code", "unrecognized error code"};
}

}  // namespace cuwheel CUWHEEL_PRIVATE

inline cudaError_t cudaPeekAtLastError() { return cuwheel::status(cuwheel::last_error); }

inline cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  cuwheel::last_error = cudaSuccess;
  return error;
}

inline const char* cudaGetErrorName(cudaError_t error) { return cuwheel::wording(error).name; }

inline const char* cudaGetErrorString(cudaError_t error) {
  if (error && error == cuwheel::sticky.code) return cuwheel::sticky.text;
  return cuwheel::wording(error).text;
}
