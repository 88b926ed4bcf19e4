#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

__global__ void twice_kernel(float* x, long n) {
  const long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i < n) x[i] *= 2;
}

at::Tensor twice(const at::Tensor& x) {
  const c10::cuda::CUDAGuard guard(x.device());
  at::Tensor out = x.clone(at::MemoryFormat::Contiguous);
  const long n = out.numel();
  twice_kernel<<<n / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(out.data_ptr<float>(),
                                                                           n);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return out;
}

TORCH_LIBRARY_IMPL(demo, CUDA, m) { m.impl("twice", &twice); }
