// cuBLAS's first interface, without handles.
#ifndef CUBLAS_H_
#define CUBLAS_H_
#pragma GCC system_header

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h give the same names to different functions. Include only one."
#endif

#ifndef __cplusplus
#error "For C, only cublas_v2.h is emulated. Use that, or compile this file as C++."
#endif

#include "cuwheel/blas/legacy.h"

using cublasStatus = cublasStatus_t;

inline cublasStatus cublasInit() { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus cublasShutdown() {
  cuwheel::blas::legacy::context = {};
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus cublasGetError() {
  return std::exchange(cuwheel::blas::legacy::last_status, CUBLAS_STATUS_SUCCESS);
}
inline cublasStatus cublasGetVersion(int* version) { return cublasGetVersion_v2(nullptr, version); }
inline cublasStatus cublasSetKernelStream(cudaStream_t stream) {
  return cublasSetStream_v2(cuwheel::blas::legacy::handle, stream);
}
inline cublasStatus cublasAlloc(int count, int size, void** out) {
  if (count <= 0 || size <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  return cudaMalloc(out, size_t(count) * size) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus cublasFree(void* memory) {
  return cudaFree(memory) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define CUWHEEL_NAME(name, ...) \
  CUWHEEL_BLAS_NAME(name, cuwheel::blas::legacy::Adapted<name##_v2, __VA_ARGS__>::call)
#define CUWHEEL_ROUTINES(S, Is, T)                                                                \
  CUWHEEL_NAME(Is##amax, int(int, const T*, int))                                                 \
  CUWHEEL_NAME(Is##amin, int(int, const T*, int))                                                 \
  CUWHEEL_NAME(S##asum, T(int, const T*, int))                                                    \
  CUWHEEL_NAME(S##axpy, void(int, T, const T*, int, T*, int))                                     \
  CUWHEEL_NAME(S##copy, void(int, const T*, int, T*, int))                                        \
  CUWHEEL_NAME(S##dot, T(int, const T*, int, const T*, int))                                      \
  CUWHEEL_NAME(S##nrm2, T(int, const T*, int))                                                    \
  CUWHEEL_NAME(S##rot, void(int, T*, int, T*, int, T, T))                                         \
  CUWHEEL_NAME(S##rotg, void(T*, T*, T*, T*))                                                     \
  CUWHEEL_NAME(S##rotm, void(int, T*, int, T*, int, const T*))                                    \
  CUWHEEL_NAME(S##rotmg, void(T*, T*, T*, const T*, T*))                                          \
  CUWHEEL_NAME(S##scal, void(int, T, T*, int))                                                    \
  CUWHEEL_NAME(S##swap, void(int, T*, int, T*, int))                                              \
  CUWHEEL_NAME(S##gbmv,                                                                           \
               void(char, int, int, int, int, T, const T*, int, const T*, int, T, T*, int))       \
  CUWHEEL_NAME(S##gemv, void(char, int, int, T, const T*, int, const T*, int, T, T*, int))        \
  CUWHEEL_NAME(S##ger, void(int, int, T, const T*, int, const T*, int, T*, int))                  \
  CUWHEEL_NAME(S##sbmv, void(char, int, int, T, const T*, int, const T*, int, T, T*, int))        \
  CUWHEEL_NAME(S##spmv, void(char, int, T, const T*, const T*, int, T, T*, int))                  \
  CUWHEEL_NAME(S##spr, void(char, int, T, const T*, int, T*))                                     \
  CUWHEEL_NAME(S##spr2, void(char, int, T, const T*, int, const T*, int, T*))                     \
  CUWHEEL_NAME(S##symv, void(char, int, T, const T*, int, const T*, int, T, T*, int))             \
  CUWHEEL_NAME(S##syr, void(char, int, T, const T*, int, T*, int))                                \
  CUWHEEL_NAME(S##syr2, void(char, int, T, const T*, int, const T*, int, T*, int))                \
  CUWHEEL_NAME(S##tbmv, void(char, char, char, int, int, const T*, int, T*, int))                 \
  CUWHEEL_NAME(S##tbsv, void(char, char, char, int, int, const T*, int, T*, int))                 \
  CUWHEEL_NAME(S##tpmv, void(char, char, char, int, const T*, T*, int))                           \
  CUWHEEL_NAME(S##tpsv, void(char, char, char, int, const T*, T*, int))                           \
  CUWHEEL_NAME(S##trmv, void(char, char, char, int, const T*, int, T*, int))                      \
  CUWHEEL_NAME(S##trsv, void(char, char, char, int, const T*, int, T*, int))                      \
  CUWHEEL_NAME(S##gemm,                                                                           \
               void(char, char, int, int, int, T, const T*, int, const T*, int, T, T*, int))      \
  CUWHEEL_NAME(S##symm, void(char, char, int, int, T, const T*, int, const T*, int, T, T*, int))  \
  CUWHEEL_NAME(S##syrk, void(char, char, int, int, T, const T*, int, T, T*, int))                 \
  CUWHEEL_NAME(S##syr2k, void(char, char, int, int, T, const T*, int, const T*, int, T, T*, int)) \
  CUWHEEL_NAME(S##trsm, void(char, char, char, char, int, int, T, const T*, int, T*, int))        \
  CUWHEEL_BLAS_NAME(S##trmm, cuwheel::blas::legacy::trmm<T>)
CUWHEEL_ROUTINES(cublasS, cublasIs, float)
CUWHEEL_ROUTINES(cublasD, cublasId, double)
#undef CUWHEEL_ROUTINES
#undef CUWHEEL_NAME

#endif
