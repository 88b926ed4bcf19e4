#pragma once
#include <cstdint>

// Queues y = 2 * x on a cudaStream_t. Returns CUDA's error as text, or null.
const char* launch_twice(const float* x, float* y, int64_t n, void* stream);
