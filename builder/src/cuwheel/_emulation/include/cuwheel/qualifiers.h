// CUDA's keywords. In a .cu file, some leave markers for the rewriter.
#pragma once

#ifdef CUWHEEL_REWRITE
#define __global__ __cuwheel_global__
#define __device__ __cuwheel_device__
#define __host__ __cuwheel_host__
#define __shared__ __cuwheel_shared__ CUWHEEL_PER_BLOCK
#define __launch_bounds__(...) __cuwheel_bounds__(__VA_ARGS__)
#ifdef __clang__
// Clang would take it that the other threads, which run during a barrier, leave the memory alone.
#define __restrict__
#define __restrict
#endif
#else
#define __global__
#define __device__
#define __host__
#define __launch_bounds__(...)
#endif

#define __constant__ __device__
#define __managed__ __device__
#define __grid_constant__
#define __maxnreg__(count)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __local_maxnreg__(count)
#define __inline_hint__
#define __nv_pure__
#define __no_return__ __attribute__((noreturn))
#define __thread__ __thread
#define __device_builtin__
#define __device_builtin_surface_type__
#define __device_builtin_texture_type__
#define __cudart_builtin__
#define __cluster_dims__(...) _Pragma("GCC error \"clusters cannot be emulated\"")
#define __block_size__(...) _Pragma("GCC error \"__block_size__ cannot be emulated\"")
#define CUDART_CB
#define CUDARTAPI

#if defined(__SANITIZE_ADDRESS__)
#define CUWHEEL_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CUWHEEL_ASAN 1
#endif
#endif

#if defined(CUWHEEL_CHECK) && defined(CUWHEEL_REWRITE)
#define CUWHEEL_PER_BLOCK thread_local __cuwheel_checked__
#elif defined(CUWHEEL_ASAN)
// AddressSanitizer guards no thread_local variable, so under it blocks run one at a time.
#define CUWHEEL_PER_BLOCK
#else
#define CUWHEEL_PER_BLOCK thread_local
#endif

// In C++, it holds any int, so that a bad value can be refused.
#ifdef __cplusplus
#define CUWHEEL_ENUM(name) enum name : int
#else
#define CUWHEEL_ENUM(name) \
  typedef enum name name;  \
  enum name
#endif

// Inline variables would otherwise be shared by all the modules of a process.
#define CUWHEEL_PRIVATE __attribute__((visibility("hidden")))
// Before the project's own static objects, whose constructors may use it.
#define CUWHEEL_EARLY __attribute__((init_priority(200)))
#define CUWHEEL_INLINE __attribute__((always_inline)) inline
#define CUWHEEL_OUTLINE __attribute__((noinline))
