#pragma once

#define __CUDA_PROFILER_API_H__

#include "cuda_runtime.h"

inline cudaError_t cudaProfilerStart() { return cuwheel::status(); }
inline cudaError_t cudaProfilerStop() { return cuwheel::status(); }
