__device__ int factor() { return 3; }
