extern __shared__ int scratch[];

__global__ void reverse_ints(int* out) {
  scratch[threadIdx.x] = 10 + threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = scratch[1 - threadIdx.x];
}

void launch_same_type(int* out) { reverse_ints<<<1, 2, 2 * sizeof(int)>>>(out); }
