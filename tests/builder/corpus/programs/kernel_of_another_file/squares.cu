__global__ void squares(int* out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }
