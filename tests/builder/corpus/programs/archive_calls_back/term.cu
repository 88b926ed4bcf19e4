__device__ int first_term = 100;

__device__ int term(int i) { return i * i; }
