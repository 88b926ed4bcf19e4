__device__ int total = 5;

__global__ void add_one() { atomicAdd(&total, 1); }

void add_threads() { add_one<<<1, 32>>>(); }
