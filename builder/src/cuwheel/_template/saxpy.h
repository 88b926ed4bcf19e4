#pragma once

#include <cstddef>

// out = a * x + y, all in host memory. cuda/saxpy.cu and csrc/cpu.cpp each define it.
void saxpy(float a, const float* x, const float* y, float* out, std::size_t n);
