#pragma once

// CUDA's status, or 0 on the CPU.
int launch_scale(float* values, int count);
int launch_shift(long* values, int count);
const char* greeting_of_kernels();
