// The part of cublas_v2.h that C sources can call. `c_interface.cpp` points it to C++.
#pragma once

#include <math.h>  // As with NVIDIA's header.

#include "../../cuda_runtime.h"
#include "../c_interface.h"
#include "types.h"

// A name and its parameters. Those given to V2 have a second name, which ends in _v2.
#define CUWHEEL_C_ROUTINES(X, V2, S, Is, T)                                                        \
  V2(Is##amax, cublasHandle_t, int, const T*, int, int*)                                           \
  V2(Is##amin, cublasHandle_t, int, const T*, int, int*)                                           \
  V2(S##asum, cublasHandle_t, int, const T*, int, T*)                                              \
  V2(S##axpy, cublasHandle_t, int, const T*, const T*, int, T*, int)                               \
  V2(S##copy, cublasHandle_t, int, const T*, int, T*, int)                                         \
  V2(S##dot, cublasHandle_t, int, const T*, int, const T*, int, T*)                                \
  V2(S##nrm2, cublasHandle_t, int, const T*, int, T*)                                              \
  V2(S##rot, cublasHandle_t, int, T*, int, T*, int, const T*, const T*)                            \
  V2(S##rotg, cublasHandle_t, T*, T*, T*, T*)                                                      \
  V2(S##rotm, cublasHandle_t, int, T*, int, T*, int, const T*)                                     \
  V2(S##rotmg, cublasHandle_t, T*, T*, T*, const T*, T*)                                           \
  V2(S##scal, cublasHandle_t, int, const T*, T*, int)                                              \
  V2(S##swap, cublasHandle_t, int, T*, int, T*, int)                                               \
  V2(S##gbmv, cublasHandle_t, cublasOperation_t, int, int, int, int, const T*, const T*, int,      \
     const T*, int, const T*, T*, int)                                                             \
  V2(S##gemv, cublasHandle_t, cublasOperation_t, int, int, const T*, const T*, int, const T*, int, \
     const T*, T*, int)                                                                            \
  V2(S##ger, cublasHandle_t, int, int, const T*, const T*, int, const T*, int, T*, int)            \
  V2(S##sbmv, cublasHandle_t, cublasFillMode_t, int, int, const T*, const T*, int, const T*, int,  \
     const T*, T*, int)                                                                            \
  V2(S##spmv, cublasHandle_t, cublasFillMode_t, int, const T*, const T*, const T*, int, const T*,  \
     T*, int)                                                                                      \
  V2(S##spr, cublasHandle_t, cublasFillMode_t, int, const T*, const T*, int, T*)                   \
  V2(S##spr2, cublasHandle_t, cublasFillMode_t, int, const T*, const T*, int, const T*, int, T*)   \
  V2(S##symv, cublasHandle_t, cublasFillMode_t, int, const T*, const T*, int, const T*, int,       \
     const T*, T*, int)                                                                            \
  V2(S##syr, cublasHandle_t, cublasFillMode_t, int, const T*, const T*, int, T*, int)              \
  V2(S##syr2, cublasHandle_t, cublasFillMode_t, int, const T*, const T*, int, const T*, int, T*,   \
     int)                                                                                          \
  V2(S##tbmv, cublasHandle_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int, int,     \
     const T*, int, T*, int)                                                                       \
  V2(S##tbsv, cublasHandle_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int, int,     \
     const T*, int, T*, int)                                                                       \
  V2(S##tpmv, cublasHandle_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int,          \
     const T*, T*, int)                                                                            \
  V2(S##tpsv, cublasHandle_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int,          \
     const T*, T*, int)                                                                            \
  V2(S##trmv, cublasHandle_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int,          \
     const T*, int, T*, int)                                                                       \
  V2(S##trsv, cublasHandle_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int,          \
     const T*, int, T*, int)                                                                       \
  V2(S##gemm, cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const T*,       \
     const T*, int, const T*, int, const T*, T*, int)                                              \
  V2(S##symm, cublasHandle_t, cublasSideMode_t, cublasFillMode_t, int, int, const T*, const T*,    \
     int, const T*, int, const T*, T*, int)                                                        \
  V2(S##syrk, cublasHandle_t, cublasFillMode_t, cublasOperation_t, int, int, const T*, const T*,   \
     int, const T*, T*, int)                                                                       \
  V2(S##syr2k, cublasHandle_t, cublasFillMode_t, cublasOperation_t, int, int, const T*, const T*,  \
     int, const T*, int, const T*, T*, int)                                                        \
  V2(S##trmm, cublasHandle_t, cublasSideMode_t, cublasFillMode_t, cublasOperation_t,               \
     cublasDiagType_t, int, int, const T*, const T*, int, const T*, int, T*, int)                  \
  V2(S##trsm, cublasHandle_t, cublasSideMode_t, cublasFillMode_t, cublasOperation_t,               \
     cublasDiagType_t, int, int, const T*, const T*, int, T*, int)                                 \
  X(S##geam, cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, const T*, const T*,   \
    int, const T*, const T*, int, T*, int)                                                         \
  X(S##gemmBatched, cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const T*, \
    const T* const*, int, const T* const*, int, const T*, T* const*, int, int)                     \
  X(S##gemmStridedBatched, cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,    \
    const T*, const T*, int, long long, const T*, int, long long, const T*, T*, int, long long,    \
    int)
#define CUWHEEL_C_CUBLAS(X, V2)                                   \
  V2(cublasCreate, cublasHandle_t*)                               \
  V2(cublasDestroy, cublasHandle_t)                               \
  V2(cublasGetVersion, cublasHandle_t, int*)                      \
  V2(cublasGetStream, cublasHandle_t, cudaStream_t*)              \
  V2(cublasSetStream, cublasHandle_t, cudaStream_t)               \
  V2(cublasGetPointerMode, cublasHandle_t, cublasPointerMode_t*)  \
  V2(cublasSetPointerMode, cublasHandle_t, cublasPointerMode_t)   \
  X(cublasSetMathMode, cublasHandle_t, cublasMath_t)              \
  X(cublasGetVector, int, int, const void*, int, void*, int)      \
  X(cublasSetVector, int, int, const void*, int, void*, int)      \
  X(cublasGetMatrix, int, int, int, const void*, int, void*, int) \
  X(cublasSetMatrix, int, int, int, const void*, int, void*, int) \
  CUWHEEL_C_ROUTINES(X, V2, cublasS, cublasIs, float)             \
  CUWHEEL_C_ROUTINES(X, V2, cublasD, cublasId, double)

#ifndef __cplusplus
#define CUWHEEL_DECLARE(...) CUWHEEL_C_POINTER(cublasStatus_t, __VA_ARGS__)
#define CUWHEEL_BOTH(name, ...) \
  CUWHEEL_DECLARE(name, __VA_ARGS__) CUWHEEL_DECLARE(name##_v2, __VA_ARGS__)
CUWHEEL_C_CUBLAS(CUWHEEL_DECLARE, CUWHEEL_BOTH)
#undef CUWHEEL_BOTH
#undef CUWHEEL_DECLARE
#endif
