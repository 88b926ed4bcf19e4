#include <pybind11/pybind11.h>

__device__ int answer;

template <class Function>
__global__ void apply(Function function) {
  answer = function();
}

int add_stamp(int x) {
  apply<<<1, 1>>>([x] __device__ { return x + STAMP; });
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&x, answer, sizeof x);
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  return x;
}

PYBIND11_MODULE(_extra, m) { m.def("add_stamp", &add_stamp); }
