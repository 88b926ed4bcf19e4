__global__ void child(int* out, int base) { out[threadIdx.x] = base + threadIdx.x; }
