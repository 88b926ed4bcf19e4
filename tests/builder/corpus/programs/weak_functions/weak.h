#pragma once

// Device code ignores the plain `weak` attribute.
#ifdef __CUDA_ARCH__
#define WEAK __attribute__((nv_weak))
#else
#define WEAK __attribute__((weak))
#endif

__device__ WEAK int in_both() { return 2; }
