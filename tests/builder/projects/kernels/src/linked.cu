__device__ int times_factor(int x);

// Only the program that loads the file writes this, so LTO must not take it for a constant.
__device__ int offset;

extern "C" __global__ void scale_all(int* x) {
  x[threadIdx.x] = times_factor(x[threadIdx.x]) + offset;
}
