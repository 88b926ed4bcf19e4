// Thrust's policies that take a stream, and what its CUDA system includes unasked.
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/cuda/execution_policy.h>

struct MarkDevice {
  __host__ __device__ void operator()([[maybe_unused]] int& x) const {
#ifdef __CUDA_ARCH__
    x = thrust::max(x, 2);
#endif
  }
};

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  thrust::device_vector<int> values(4);
  int* const first = thrust::raw_pointer_cast(values.data());
  thrust::sequence(thrust::device.on(stream), first, first + 4);
  const auto policy = thrust::cuda::par_nosync.on(stream);
  thrust::for_each(policy, first, first + 4, MarkDevice());
  thrust::sort(thrust::cuda::par.on(stream), first, first + 4, thrust::greater<int>());
  cudaStreamSynchronize(stream);
  bool passed = values[0] == 3 && values[3] == 2;

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  try {
    thrust::for_each(thrust::device.on(stream), first, first + 4, MarkDevice());
    passed = false;
  } catch (const thrust::system_error& error) {
    passed &= error.code().category() == thrust::cuda_category();
  }
  cudaGraph_t graph;
  passed &= cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated;
  cudaGetLastError();
  puts(passed ? "passed" : "failed");
}
