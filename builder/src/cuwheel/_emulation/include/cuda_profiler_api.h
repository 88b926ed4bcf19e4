#pragma once

#include "cuda_runtime.h"

inline cudaError_t cudaProfilerStart() { return cuwheel::status(); }
inline cudaError_t cudaProfilerStop() { return cuwheel::status(); }
