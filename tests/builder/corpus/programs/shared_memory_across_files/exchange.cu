extern __shared__ int scratch[];

__device__ int exchange(int value) {
  __shared__ int offered[2];
  offered[threadIdx.x] = value;
  __syncthreads();
  return offered[1 - threadIdx.x] + scratch[1 - threadIdx.x];
}
