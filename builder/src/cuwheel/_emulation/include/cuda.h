// Often included out of habit. The driver API itself is not emulated.
#pragma once

#define CUDA_VERSION 12000

#include "cuda_runtime.h"
