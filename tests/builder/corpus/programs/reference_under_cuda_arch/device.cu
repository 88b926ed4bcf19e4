__device__ int on_the_device() { return 2; }
