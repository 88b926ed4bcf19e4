template <int N>
__global__ void write_number(int* out) {
  *out = N;
}

template <class T>
__device__ T larger(T a, T b) {
  return a < b ? b : a;
}

template __global__ void write_number<4>(int*);
template __device__ int larger(int, int);
