__device__ int plus(int a, int b) { return a + b; }

__device__ int minus(int a, int b) { return a - b; }

__device__ int times(int a, int b) { return a * b; }
