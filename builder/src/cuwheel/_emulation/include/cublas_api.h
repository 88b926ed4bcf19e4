// The names that both of cuBLAS's interfaces have. Only the real types are here.
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_
#pragma GCC system_header

#include "cuComplex.h"
#include "cuwheel/blas/batches.h"
#include "cuwheel/blas/gemm.h"
#include "cuwheel/blas/level2.h"
#include "cuwheel/blas/level3.h"
#include "cuwheel/blas/rotations.h"
#include "cuwheel/blas/transfers.h"

#define CUBLASWINAPI

#define CUWHEEL_BLAS_NAME(name, ...) CUWHEEL_PRIVATE inline constexpr auto& name = __VA_ARGS__;

// The routines whose names end in _v2, each with its template. `S` and `Is` start those names.
#define CUWHEEL_BLAS_ROUTINES(X, S, Is, T)             \
  X(Is##amax, extreme<T, true>)                        \
  X(Is##amin, extreme<T, false>)                       \
  X(S##asum, asum<T>)                                  \
  X(S##axpy, axpy<T>)                                  \
  X(S##copy, copy<T>)                                  \
  X(S##dot, dot<T>)                                    \
  X(S##nrm2, nrm2<T>)                                  \
  X(S##rot, rot<T>)                                    \
  X(S##rotg, rotg<T>)                                  \
  X(S##rotm, rotm<T>)                                  \
  X(S##rotmg, rotmg<T>)                                \
  X(S##scal, scal<T>)                                  \
  X(S##swap, swap<T>)                                  \
  X(S##gbmv, gbmv<T>)                                  \
  X(S##gemv, gemv<T>)                                  \
  X(S##ger, ger<T>)                                    \
  X(S##sbmv, sbmv<T>)                                  \
  X(S##spmv, spmv<T>)                                  \
  X(S##spr, spr<T>)                                    \
  X(S##spr2, spr2<T>)                                  \
  X(S##symv, symv<T>)                                  \
  X(S##syr, syr<T>)                                    \
  X(S##syr2, syr2<T>)                                  \
  X(S##tbmv, tbv<T, cuwheel::blas::Action::kMultiply>) \
  X(S##tbsv, tbv<T, cuwheel::blas::Action::kSolve>)    \
  X(S##tpmv, tpv<T, cuwheel::blas::Action::kMultiply>) \
  X(S##tpsv, tpv<T, cuwheel::blas::Action::kSolve>)    \
  X(S##trmv, trv<T, cuwheel::blas::Action::kMultiply>) \
  X(S##trsv, trv<T, cuwheel::blas::Action::kSolve>)    \
  X(S##gemm, gemm<T>)                                  \
  X(S##symm, symm<T>)                                  \
  X(S##syrk, syrk<T>)                                  \
  X(S##syr2k, rank_k<T, true>)                         \
  X(S##trmm, trmm<T>)                                  \
  X(S##trsm, trsm<T>)

#define CUWHEEL_NAME(name, ...) CUWHEEL_BLAS_NAME(name##_v2, cuwheel::blas::__VA_ARGS__)
CUWHEEL_BLAS_ROUTINES(CUWHEEL_NAME, cublasS, cublasIs, float)
CUWHEEL_BLAS_ROUTINES(CUWHEEL_NAME, cublasD, cublasId, double)
#undef CUWHEEL_NAME

#define CUWHEEL_NAME(name, ...) CUWHEEL_BLAS_NAME(name, cuwheel::blas::__VA_ARGS__)
#define CUWHEEL_EXTENSIONS(S, T)                       \
  CUWHEEL_NAME(S##dgmm, dgmm<T>)                       \
  CUWHEEL_NAME(S##geam, geam<T>)                       \
  CUWHEEL_NAME(S##gemmBatched, gemm_batched<T>)        \
  CUWHEEL_NAME(S##gemmStridedBatched, gemm_strided<T>) \
  CUWHEEL_NAME(S##gemvBatched, gemv_batched<T>)        \
  CUWHEEL_NAME(S##gemvStridedBatched, gemv_strided<T>) \
  CUWHEEL_NAME(S##getrfBatched, getrf<T>)              \
  CUWHEEL_NAME(S##getriBatched, getri<T>)              \
  CUWHEEL_NAME(S##getrsBatched, getrs<T>)              \
  CUWHEEL_NAME(S##syrkx, rank_k<T, false>)             \
  CUWHEEL_NAME(S##trsmBatched, trsm_batched<T>)
CUWHEEL_EXTENSIONS(cublasS, float)
CUWHEEL_EXTENSIONS(cublasD, double)
CUWHEEL_NAME(cublasHgemm, gemm<__half>)
CUWHEEL_NAME(cublasHgemmBatched, gemm_batched<__half>)
CUWHEEL_NAME(cublasHgemmStridedBatched, gemm_strided<__half>)

#define CUWHEEL_TRANSFERS(verb, kind)                   \
  CUWHEEL_NAME(verb##Vector, copy_vector<kind>)         \
  CUWHEEL_NAME(verb##VectorAsync, copy_vector_on<kind>) \
  CUWHEEL_NAME(verb##Matrix, copy_matrix<kind>)         \
  CUWHEEL_NAME(verb##MatrixAsync, copy_matrix_on<kind>)
CUWHEEL_TRANSFERS(cublasSet, cudaMemcpyHostToDevice)
CUWHEEL_TRANSFERS(cublasGet, cudaMemcpyDeviceToHost)
#undef CUWHEEL_TRANSFERS
#undef CUWHEEL_EXTENSIONS
#undef CUWHEEL_NAME

#endif
