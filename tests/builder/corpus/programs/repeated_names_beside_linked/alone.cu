__constant__ int width = 5;

__global__ void alone(int* out) { *out = width; }

void launch_alone(int* out) { alone<<<1, 1>>>(out); }
