extern "C" __global__ void scale_all(int* x) { x[threadIdx.x] *= FACTOR; }
