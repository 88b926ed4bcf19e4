#pragma once

#include <cstddef>

// out = a * x + y, all in host memory.
void saxpy(float a, const float* x, const float* y, float* out, std::size_t n);
