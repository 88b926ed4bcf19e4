__device__ int replaced() { return 10; }
