__device__ int origin = 2;

__global__ void from_archive(int* out) { *out = origin; }

void launch_in_archive(int* out) { from_archive<<<1, 1>>>(out); }
