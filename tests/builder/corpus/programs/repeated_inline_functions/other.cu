inline __noinline__ __device__ int adjust(int x) { return 10 * x; }

__global__ void second(int* out, int x) { *out = adjust(x); }

void launch_other(int* out, int x) { second<<<1, 1>>>(out, x); }
