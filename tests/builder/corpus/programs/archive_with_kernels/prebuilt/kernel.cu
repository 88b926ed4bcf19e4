__device__ int stored = 22;

__global__ void write_stored(int* out) { *out = stored; }

void launch_in_archive(int* out) { write_stored<<<1, 1>>>(out); }
