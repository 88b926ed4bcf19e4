// cuBLAS's handles, and the steps that every routine takes.
#pragma once

#include "../../cuda_runtime.h"
#include "types.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointers = CUBLAS_POINTER_MODE_HOST;
  // These allow a GPU to be less exact, and change nothing here.
  cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
};

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

using Status = cublasStatus_t;
using Handle = cublasHandle_t;
using Op = cublasOperation_t;
using Fill = cublasFillMode_t;
using Diag = cublasDiagType_t;
using Side = cublasSideMode_t;

constexpr bool is_valid(int size) { return size >= 0; }
constexpr bool is_valid(Op op) { return unsigned(op) <= CUBLAS_OP_C; }
constexpr bool is_valid(Fill fill) { return unsigned(fill) <= CUBLAS_FILL_MODE_UPPER; }
constexpr bool is_valid(Diag diag) { return unsigned(diag) <= CUBLAS_DIAG_UNIT; }
constexpr bool is_valid(Side side) { return unsigned(side) <= CUBLAS_SIDE_RIGHT; }
template <class... Arguments>
constexpr bool are_valid(Arguments... arguments) {
  return (is_valid(arguments) && ...);
}
// Whether a leading dimension has room for so many rows.
constexpr bool holds(int leading, int rows) { return leading >= rows && leading > 0; }

inline Status check(Handle handle, bool valid) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  return valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

inline Status outcome(cudaError_t error) {
  return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

// One on the host is read during the call, and one on the device when the work runs.
template <class T>
class Scalar {
 public:
  Scalar(Handle handle, const T* where) {
    if (handle->pointers == CUBLAS_POINTER_MODE_DEVICE) {
      on_device_ = where;
    } else {
      value_ = *where;
    }
  }
  T get() const { return on_device_ ? *on_device_ : value_; }

 private:
  const T* on_device_ = nullptr;
  T value_{};
};

// `work` gets the values of the scalars.
template <class Work, class... T>
Status perform(Handle handle, bool valid, bool empty, Work work, const T*... scalars) {
  if (const Status status = check(handle, valid); status || empty) return status;
  if (!(scalars && ...)) return CUBLAS_STATUS_INVALID_VALUE;
  return [&](Scalar<T>... held) {
    return outcome(submit(handle->stream, [=] { work(held.get()...); }));
  }(Scalar<T>(handle, scalars)...);
}

// For work that writes scalars. If those are on the host, the call waits for them.
template <class Work>
Status report(Handle handle, bool valid, Work work) {
  if (const Status status = check(handle, valid)) return status;
  if (handle->pointers == CUBLAS_POINTER_MODE_DEVICE) return outcome(submit(handle->stream, work));
  const cudaError_t error = cudaStreamSynchronize(handle->stream);
  if (!error) work();
  return outcome(error);
}

template <class T>
Status set(Handle handle, T cublasContext::* setting, T value, bool valid) {
  const Status status = check(handle, valid);
  if (!status) handle->*setting = value;
  return status;
}

template <class T>
Status get(Handle handle, T cublasContext::* setting, T* out) {
  const Status status = check(handle, out);
  if (!status) *out = handle->*setting;
  return status;
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE

inline cublasStatus_t cublasCreate_v2(cublasHandle_t* out) {
  if (!out) return CUBLAS_STATUS_INVALID_VALUE;
  if (cuwheel::status()) return CUBLAS_STATUS_NOT_INITIALIZED;
  *out = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  const cublasStatus_t status = cuwheel::blas::check(handle, true);
  delete handle;
  return status;
}
inline cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void*, size_t) {
  return cuwheel::blas::check(handle, true);
}

inline cublasStatus_t cublasGetVersion_v2(cublasHandle_t, int* version) {
  if (!version) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasGetProperty(libraryPropertyType part, int* value) {
  constexpr int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  if (!value || unsigned(part) > PATCH_LEVEL) return CUBLAS_STATUS_INVALID_VALUE;
  *value = parts[part];
  return CUBLAS_STATUS_SUCCESS;
}
inline size_t cublasGetCudartVersion() { return CUDART_VERSION; }

#define CUWHEEL_SETTING(name, T, member, valid)                              \
  inline cublasStatus_t cublasSet##name(cublasHandle_t handle, T value) {    \
    return cuwheel::blas::set(handle, &cublasContext::member, value, valid); \
  }                                                                          \
  inline cublasStatus_t cublasGet##name(cublasHandle_t handle, T* out) {     \
    return cuwheel::blas::get(handle, &cublasContext::member, out);          \
  }
CUWHEEL_SETTING(Stream_v2, cudaStream_t, stream, true)
CUWHEEL_SETTING(PointerMode_v2, cublasPointerMode_t, pointers, unsigned(value) < 2)
CUWHEEL_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics, unsigned(value) < 2)
CUWHEEL_SETTING(MathMode, cublasMath_t, math, true)
#undef CUWHEEL_SETTING
