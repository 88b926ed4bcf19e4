extern __device__ int calls;

__global__ void add_ten(int* out) { *out = calls += 10; }

void launch_other(int* out) { add_ten<<<1, 1>>>(out); }
