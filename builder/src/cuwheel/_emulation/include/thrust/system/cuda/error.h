// NVIDIA's own works, unlike the rest of its folder.
#pragma GCC system_header
#include <cuda_runtime.h>
#include_next <thrust/system/cuda/error.h>
