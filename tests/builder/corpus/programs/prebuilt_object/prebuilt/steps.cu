__constant__ int step = 1;

__device__ int steps(int count) { return step * count; }
