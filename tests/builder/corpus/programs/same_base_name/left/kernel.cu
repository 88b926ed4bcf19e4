static __global__ void mark(int* out) { *out = 1; }

void launch_left(int* out) { mark<<<1, 1>>>(out); }
