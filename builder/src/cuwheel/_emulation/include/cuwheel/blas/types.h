// cuBLAS's enumerations.
#pragma once

#include "../../library_types.h"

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

enum cublasStatus_t : int {
#define CUWHEEL_STATUS(name, number, text) name = number,
  CUWHEEL_BLAS_STATUSES(CUWHEEL_STATUS)
#undef CUWHEEL_STATUS
};

inline const char* cublasGetStatusName(cublasStatus_t status) {
#define CUWHEEL_STATUS(name, number, text) \
  if (status == name) return #name;
  CUWHEEL_BLAS_STATUSES(CUWHEEL_STATUS)
#undef CUWHEEL_STATUS
  return "unrecognized status";
}

inline const char* cublasGetStatusString(cublasStatus_t status) {
#define CUWHEEL_STATUS(name, number, text) \
  if (status == name) return text;
  CUWHEEL_BLAS_STATUSES(CUWHEEL_STATUS)
#undef CUWHEEL_STATUS
  return cublasGetStatusName(status);
}

enum cublasFillMode_t : int {
  CUBLAS_FILL_MODE_LOWER,
  CUBLAS_FILL_MODE_UPPER,
  CUBLAS_FILL_MODE_FULL
};
enum cublasDiagType_t : int { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };
enum cublasSideMode_t : int { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum cublasOperation_t : int {
  CUBLAS_OP_N,
  CUBLAS_OP_T,
  CUBLAS_OP_C,
  CUBLAS_OP_HERMITAN = CUBLAS_OP_C,
  CUBLAS_OP_CONJG,
};
enum cublasPointerMode_t : int { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasAtomicsMode_t : int { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED };
enum cublasMath_t : int {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH,
  CUBLAS_FP32_EMULATED_BF16X9_MATH,
  CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH = 8,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
};
enum cublasComputeType_t : int {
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
enum cublasGemmAlgo_t : int {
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
using cublasDataType_t = cudaDataType;
