// cuBLAS with handles.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_
#pragma GCC system_header

#ifdef CUBLAS_H_
#error "cublas.h and cublas_v2.h give the same names to different functions. Include only one."
#endif

#ifndef __cplusplus
#include "cuwheel/blas/c_interface.h"
#else
#include "cublas_api.h"

// Another file of the module may have these names from cublas.h.
inline namespace cuwheel_cublas_v2 {
#define CUWHEEL_NAME(name, ...) CUWHEEL_BLAS_NAME(name, name##_v2)
CUWHEEL_NAME(cublasCreate, )
CUWHEEL_NAME(cublasDestroy, )
CUWHEEL_NAME(cublasGetPointerMode, )
CUWHEEL_NAME(cublasGetStream, )
CUWHEEL_NAME(cublasGetVersion, )
CUWHEEL_NAME(cublasSetPointerMode, )
CUWHEEL_NAME(cublasSetStream, )
CUWHEEL_NAME(cublasSetWorkspace, )
CUWHEEL_BLAS_ROUTINES(CUWHEEL_NAME, cublasS, cublasIs, float)
CUWHEEL_BLAS_ROUTINES(CUWHEEL_NAME, cublasD, cublasId, double)
#undef CUWHEEL_NAME
}  // namespace cuwheel_cublas_v2

#endif
#endif
