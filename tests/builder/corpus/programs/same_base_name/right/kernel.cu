static __global__ void mark(int* out) { *out = 2; }

void launch_right(int* out) { mark<<<1, 1>>>(out); }
