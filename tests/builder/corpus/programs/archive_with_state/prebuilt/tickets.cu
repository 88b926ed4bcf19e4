static __device__ int tickets;

__device__ int next_ticket() { return ++tickets; }
