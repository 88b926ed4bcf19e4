// Only the device passes read this header.
#ifdef __CUDA_ARCH__
#include "factor.h"
#else
#define FACTOR 0
#endif

__device__ float affine(float x) { return FACTOR * x + 1; }
