// The macros of nvcc's two passes over a source, and what `passes.py` calls to join them.
//
// It comes after cuda_runtime.h, so the C and C++ libraries have seen only the host compiler.
#pragma once

#include "functors.h"

#if defined(CUWHEEL_HOST_PASS) && !defined(__CUDACC__)
#define __CUDACC__ 1
#endif
#if defined(CUWHEEL_HOST_PASS) && !defined(__CUDACC_VER_MAJOR__)
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 140
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ 700
// libcu++ asks these of nvcc. Here every lambda is an ordinary one.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#endif
#if defined(CUWHEEL_DEVICE_PASS) && !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ 700
#endif

namespace cuwheel CUWHEEL_PRIVATE {

inline void not_emulated(Site site = Site::here()) {
  if (!running) return sticky.set(cudaErrorNotSupported, "a functor cannot be emulated");
  running->fail(cudaErrorNotSupported, site,
                "this function's branch for the GPU cannot be emulated, and the other does not do "
                "its work. Give it a branch for defined(CUWHEEL_EMULATED)");
}

}  // namespace cuwheel CUWHEEL_PRIVATE
