// gemm: single, batched and strided, with fixed types or with those that the call names.
#pragma once

#include "product.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

// `T` is the type of the scalars.
template <class T>
Status general_product(Handle handle, Op opa, Op opb, int m, int n, int k, const void* alpha,
                       Matrices a, Matrices b, const void* beta, Matrices c, int count) {
  const Product product{m, n, k, {a, opa != CUBLAS_OP_N}, {b, opb == CUBLAS_OP_N}, c, count};
  const auto work = [=](T times, T keep) { product.run(widen(times), widen(keep)); };
  return perform(handle, are_valid(opa, opb) && product.valid(), product.empty(), work,
                 static_cast<const T*>(alpha), static_cast<const T*>(beta));
}

template <class T>
Status gemm_strided(Handle handle, Op opa, Op opb, int m, int n, int k, const T* alpha, const T* a,
                    int lda, long long stride_a, const T* b, int ldb, long long stride_b,
                    const T* beta, T* c, int ldc, long long stride_c, int count) {
  return general_product<T>(handle, opa, opb, m, n, k, alpha, {a, kTypeOf<T>, lda, stride_a},
                            {b, kTypeOf<T>, ldb, stride_b}, beta, {c, kTypeOf<T>, ldc, stride_c},
                            count);
}

template <class T>
Status gemm_batched(Handle handle, Op opa, Op opb, int m, int n, int k, const T* alpha,
                    const T* const* a, int lda, const T* const* b, int ldb, const T* beta,
                    T* const* c, int ldc, int count) {
  return general_product<T>(handle, opa, opb, m, n, k, alpha, {a, kTypeOf<T>, lda, 0, true},
                            {b, kTypeOf<T>, ldb, 0, true}, beta, {c, kTypeOf<T>, ldc, 0, true},
                            count);
}

template <class T>
Status gemm(Handle handle, Op opa, Op opb, int m, int n, int k, const T* alpha, const T* a, int lda,
            const T* b, int ldb, const T* beta, T* c, int ldc) {
  return gemm_strided(handle, opa, opb, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

// The type of the scalars. Before CUDA 11 the calls named it directly, and they still may.
struct Precision {
  cudaDataType scalars;

  Precision(cudaDataType type) : scalars(type) {}
  Precision(cublasComputeType_t type) {
    switch (type) {
      case CUBLAS_COMPUTE_16F:
      case CUBLAS_COMPUTE_16F_PEDANTIC:
        scalars = CUDA_R_16F;
        break;
      case CUBLAS_COMPUTE_32F_FAST_16F:
      case CUBLAS_COMPUTE_32F_FAST_16BF:
      case CUBLAS_COMPUTE_32F_FAST_TF32:
      case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      case CUBLAS_COMPUTE_32F:
      case CUBLAS_COMPUTE_32F_PEDANTIC:
        scalars = CUDA_R_32F;
        break;
      case CUBLAS_COMPUTE_64F:
      case CUBLAS_COMPUTE_64F_PEDANTIC:
      case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
        scalars = CUDA_R_64F;
        break;
      case CUBLAS_COMPUTE_32I:
      case CUBLAS_COMPUTE_32I_PEDANTIC:
        scalars = CUDA_R_32I;
        break;
      default:
        scalars = CUDA_R_4I;  // Which suits nothing.
    }
  }

  bool suits(cudaDataType factors, cudaDataType result) const {
    const bool is_half = factors == CUDA_R_16F || factors == CUDA_R_16BF;
    if (scalars == CUDA_R_32I) return factors == CUDA_R_8I && result == CUDA_R_32I;
    if (scalars == CUDA_R_32F && is_half) return result == factors || result == CUDA_R_32F;
    if (scalars == CUDA_R_32F && factors == CUDA_R_8I) return result == CUDA_R_32F;
    const bool is_real = scalars == CUDA_R_16F || scalars == CUDA_R_32F || scalars == CUDA_R_64F;
    return is_real && factors == scalars && result == scalars;
  }
};

inline Status mixed_product(Handle handle, Op opa, Op opb, int m, int n, int k, const void* alpha,
                            Matrices a, Matrices b, const void* beta, Matrices c, int count,
                            Precision precision) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (c.type == CUDA_C_32F || c.type == CUDA_C_64F) {
    fputs("emulated CUDA: cuBLAS has only real types. Multiply the real and imaginary parts.\n",
          stderr);
  }
  if (a.type != b.type || !precision.suits(a.type, c.type)) return CUBLAS_STATUS_NOT_SUPPORTED;
  auto product = general_product<float>;
  if (precision.scalars == CUDA_R_16F) product = general_product<__half>;
  if (precision.scalars == CUDA_R_64F) product = general_product<double>;
  if (precision.scalars == CUDA_R_32I) product = general_product<int>;
  return product(handle, opa, opb, m, n, k, alpha, a, b, beta, c, count);
}

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE

#define CUWHEEL_MIXED_PRODUCTS(Compute)                                                            \
  inline cublasStatus_t cublasGemmStridedBatchedEx(                                                \
      cublasHandle_t handle, cublasOperation_t opa, cublasOperation_t opb, int m, int n, int k,    \
      const void* alpha, const void* a, cudaDataType a_type, int lda, long long stride_a,          \
      const void* b, cudaDataType b_type, int ldb, long long stride_b, const void* beta, void* c,  \
      cudaDataType c_type, int ldc, long long stride_c, int count, Compute compute,                \
      cublasGemmAlgo_t) {                                                                          \
    return cuwheel::blas::mixed_product(handle, opa, opb, m, n, k, alpha,                          \
                                        {a, a_type, lda, stride_a}, {b, b_type, ldb, stride_b},    \
                                        beta, {c, c_type, ldc, stride_c}, count, compute);         \
  }                                                                                                \
  inline cublasStatus_t cublasGemmBatchedEx(                                                       \
      cublasHandle_t handle, cublasOperation_t opa, cublasOperation_t opb, int m, int n, int k,    \
      const void* alpha, const void* const* a, cudaDataType a_type, int lda, const void* const* b, \
      cudaDataType b_type, int ldb, const void* beta, void* const* c, cudaDataType c_type,         \
      int ldc, int count, Compute compute, cublasGemmAlgo_t) {                                     \
    return cuwheel::blas::mixed_product(handle, opa, opb, m, n, k, alpha,                          \
                                        {a, a_type, lda, 0, true}, {b, b_type, ldb, 0, true},      \
                                        beta, {c, c_type, ldc, 0, true}, count, compute);          \
  }                                                                                                \
  inline cublasStatus_t cublasGemmEx(                                                              \
      cublasHandle_t handle, cublasOperation_t opa, cublasOperation_t opb, int m, int n, int k,    \
      const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,               \
      cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,       \
      Compute compute, cublasGemmAlgo_t) {                                                         \
    return cuwheel::blas::mixed_product(handle, opa, opb, m, n, k, alpha, {a, a_type, lda},        \
                                        {b, b_type, ldb}, beta, {c, c_type, ldc}, 1, compute);     \
  }
CUWHEEL_MIXED_PRODUCTS(cublasComputeType_t)
CUWHEEL_MIXED_PRODUCTS(cudaDataType)
#undef CUWHEEL_MIXED_PRODUCTS

inline cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t opa,
                                    cublasOperation_t opb, int m, int n, int k, const float* alpha,
                                    const void* a, cudaDataType a_type, int lda, const void* b,
                                    cudaDataType b_type, int ldb, const float* beta, void* c,
                                    cudaDataType c_type, int ldc) {
  return cublasGemmEx(handle, opa, opb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                      c_type, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
