// cuBLAS's enumerations. C includes this too.
#pragma once

#include "../../library_types.h"
#include "../qualifiers.h"

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 1
#define CUBLAS_VERSION 120001

typedef struct cublasContext* cublasHandle_t;

#define CUWHEEL_BLAS_STATUSES(X)                                            \
  X(CUBLAS_STATUS_SUCCESS, 0, "success")                                    \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "there is no cuBLAS handle")          \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3, "out of memory")                         \
  X(CUBLAS_STATUS_INVALID_VALUE, 7, "invalid argument")                     \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8, "the device lacks a feature")           \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11, "a copy to or from the device failed") \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the work could not run")           \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "internal error")                     \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "operation not supported")             \
  X(CUBLAS_STATUS_LICENSE_ERROR, 16, "there is no licence")

CUWHEEL_ENUM(cublasStatus_t){
#define CUWHEEL_STATUS(name, number, text) name = number,
    CUWHEEL_BLAS_STATUSES(CUWHEEL_STATUS)
#undef CUWHEEL_STATUS
};

static __inline__ const char* cublasGetStatusName(cublasStatus_t status) {
#define CUWHEEL_STATUS(name, number, text) \
  if (status == name) return #name;
  CUWHEEL_BLAS_STATUSES(CUWHEEL_STATUS)
#undef CUWHEEL_STATUS
  return "unrecognized status";
}

static __inline__ const char* cublasGetStatusString(cublasStatus_t status) {
#define CUWHEEL_STATUS(name, number, text) \
  if (status == name) return text;
  CUWHEEL_BLAS_STATUSES(CUWHEEL_STATUS)
#undef CUWHEEL_STATUS
  return cublasGetStatusName(status);
}

CUWHEEL_ENUM(cublasFillMode_t){CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER,
                               CUBLAS_FILL_MODE_FULL};
CUWHEEL_ENUM(cublasDiagType_t){CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT};
CUWHEEL_ENUM(cublasSideMode_t){CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT};
CUWHEEL_ENUM(cublasOperation_t){
    CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = CUBLAS_OP_C, CUBLAS_OP_CONJG,
};
CUWHEEL_ENUM(cublasPointerMode_t){CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE};
CUWHEEL_ENUM(cublasAtomicsMode_t){CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED};
CUWHEEL_ENUM(cublasMath_t){
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_FP32_EMULATED_BF16X9_MATH,
    CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH = 8,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
};
CUWHEEL_ENUM(cublasComputeType_t){
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F,
    CUBLAS_COMPUTE_64F_PEDANTIC,
    CUBLAS_COMPUTE_32I,
    CUBLAS_COMPUTE_32I_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F,
    CUBLAS_COMPUTE_32F_FAST_16BF,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED_16BFX9,
    CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT,
};
CUWHEEL_ENUM(cublasGemmAlgo_t){
    CUBLAS_GEMM_DEFAULT = -1,
    CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_AUTOTUNE = 999,
// clang-format off
#define CUWHEEL_BOTH(n) CUBLAS_GEMM_ALGO##n = n, CUBLAS_GEMM_ALGO##n##_TENSOR_OP = 100 + n,
  CUWHEEL_BOTH(0) CUWHEEL_BOTH(1) CUWHEEL_BOTH(2) CUWHEEL_BOTH(3) CUWHEEL_BOTH(4) CUWHEEL_BOTH(5)
  CUWHEEL_BOTH(6) CUWHEEL_BOTH(7) CUWHEEL_BOTH(8) CUWHEEL_BOTH(9) CUWHEEL_BOTH(10) CUWHEEL_BOTH(11)
  CUWHEEL_BOTH(12) CUWHEEL_BOTH(13) CUWHEEL_BOTH(14) CUWHEEL_BOTH(15)
#undef CUWHEEL_BOTH
  CUBLAS_GEMM_ALGO16 = 16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19,
  CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
    // clang-format on
};
typedef cudaDataType cublasDataType_t;
