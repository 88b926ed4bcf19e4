__constant__ int gain = 1;
__device__ int last;
__device__ int spare = 9;

__global__ void amplify(int* out, int x) { *out = last = gain * x; }

void launch_amplify(int* out, int x) { amplify<<<1, 1>>>(out, x); }
