// The C interface of asynchronous copies. Each has finished when it returns.
#pragma once
#pragma GCC system_header

#include "cuda_awbarrier_primitives.h"

inline void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes,
                                    size_t zeros = 0, CUWHEEL_SITE) {
  cuwheel::ptx::copy(uintptr_t(shared), uintptr_t(global), bytes, bytes - zeros, site);
}
inline void __pipeline_commit() {}
inline void __pipeline_wait_prior(size_t) {}
inline void __pipeline_arrive_on(__mbarrier_t*) {}
