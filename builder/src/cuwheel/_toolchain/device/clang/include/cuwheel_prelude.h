// What nvcc gives every source on Windows, and clang's own CUDA headers do not.
#pragma once
#pragma clang system_header

// CUB's profiler ranges would bring <windows.h> and its macros into every source that uses it.
#define CCCL_DISABLE_NVTX
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__
#define __CUDACC_RELAXED_CONSTEXPR__

// libstdc++'s <cmath> brings in operator new before clang has declared what that calls on a GPU.
#include <__clang_cuda_math_forward_declares.h>
#define __CUDACC__
#include <cstdlib>
#undef __CUDACC__
extern "C" __attribute__((device, nothrow, malloc)) void* malloc(__SIZE_TYPE__);
extern "C" __attribute__((device, nothrow)) void free(void*);

#include <__clang_cuda_runtime_wrapper.h>
#include <assert.h>
#include <stdio.h>
#include <time.h>

#include <new>

// NVIDIA's loads and stores with cache hints, less those that clang has of its own.
#define __ldg __cuwheel_unused_ldg
#define __ldcg __cuwheel_unused_ldcg
#define __ldcs __cuwheel_unused_ldcs
#define __ldcv __cuwheel_unused_ldcv
#define __stwt __cuwheel_unused_stwt
#define __funnelshift_l __cuwheel_unused_l
#define __funnelshift_lc __cuwheel_unused_lc
#define __funnelshift_r __cuwheel_unused_r
#define __funnelshift_rc __cuwheel_unused_rc
#undef __SM_32_INTRINSICS_HPP__
#include <sm_32_intrinsics.hpp>
#undef __ldg
#undef __ldcg
#undef __ldcs
#undef __ldcv
#undef __stwt
#undef __funnelshift_l
#undef __funnelshift_lc
#undef __funnelshift_r
#undef __funnelshift_rc

// clang has min and max for device code only.
#define CUWHEEL_MIN_MAX(Result, A, B)                                                             \
  static inline __host__ Result min(A a, B b) { return b != b || (Result)a < (Result)b ? a : b; } \
  static inline __host__ Result max(A a, B b) { return b != b || (Result)a > (Result)b ? a : b; }
#define CUWHEEL_MIN_MAX_OF(Narrow, Wide)  \
  CUWHEEL_MIN_MAX(Narrow, Narrow, Narrow) \
  CUWHEEL_MIN_MAX(Wide, Narrow, Wide)     \
  CUWHEEL_MIN_MAX(Wide, Wide, Narrow)     \
  CUWHEEL_MIN_MAX(Wide, Wide, Wide)
CUWHEEL_MIN_MAX_OF(int, unsigned)
CUWHEEL_MIN_MAX_OF(long, unsigned long)
CUWHEEL_MIN_MAX_OF(long long, unsigned long long)
CUWHEEL_MIN_MAX_OF(float, double)
#undef CUWHEEL_MIN_MAX_OF
#undef CUWHEEL_MIN_MAX

#define nv_weak weak

// libstdc++ defines it as 1, and sources that define it themselves do so as nvcc does.
#undef NOMINMAX
#define NOMINMAX

// clang would take it for an ordinary variable of the host.
#undef __managed__
#define __managed__ _Pragma("GCC error \"clang has no __managed__. Use cudaMallocManaged.\"")

// What the table of an abstract class points to.
extern "C" __device__ inline void __cxa_pure_virtual() { __trap(); }
extern "C" __device__ inline void __cxa_deleted_virtual() { __trap(); }

// What mingw-w64's assert() calls.
extern "C" __device__ inline void _assert(const char* message, const char* file, unsigned line) {
  __assertfail(message, file, line, "", sizeof(char));
}
extern "C" __device__ inline void _wassert(const wchar_t* message, const wchar_t* file,
                                           unsigned line) {
  __assertfail(reinterpret_cast<const char*>(message), reinterpret_cast<const char*>(file), line,
               reinterpret_cast<const char*>(L""), sizeof(wchar_t));
}
