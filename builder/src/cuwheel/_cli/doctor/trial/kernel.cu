__device__ int result;

__global__ void store(int value) { result = value; }

int launch() {
  store<<<1, 1>>>(1);
  return cudaGetLastError();
}
