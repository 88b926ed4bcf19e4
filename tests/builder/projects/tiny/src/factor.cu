#include "tiny.h"

const char* backend() { return "cuda"; }
__device__ int times_factor(int x) { return FACTOR * x; }
