__constant__ double table[2] = {0.5, 2.5};
__constant__ short state = 4;

__global__ void second(int* out) { *out = static_cast<int>(table[1] * state); }

void launch_other(int* out) { second<<<1, 1>>>(out); }
