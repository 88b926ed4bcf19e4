extern __shared__ double scratch[];

__global__ void reverse_doubles(int* out) {
  scratch[threadIdx.x] = 20.5 + threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = static_cast<int>(scratch[1 - threadIdx.x]);
}

void launch_other_type(int* out) { reverse_doubles<<<1, 2, 2 * sizeof(double)>>>(out); }
