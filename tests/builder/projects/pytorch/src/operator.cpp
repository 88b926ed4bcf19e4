#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

TORCH_LIBRARY(demo, m) { m.def("twice(Tensor x) -> Tensor"); }

TORCH_LIBRARY_IMPL(demo, CPU, m) {
  m.impl("twice", +[](const at::Tensor& x) { return x.add(x); });
}

#ifdef CUWHEEL_WITH_CUDA
#include <c10/cuda/CUDAGuard.h>

#include "twice.h"

static at::Tensor twice_cuda(const at::Tensor& input) {
  const c10::cuda::CUDAGuard guard(input.device());
  const at::Tensor x = input.contiguous(), y = at::empty_like(x);
  const char* error = launch_twice(x.const_data_ptr<float>(), y.mutable_data_ptr<float>(),
                                   x.numel(), c10::cuda::getCurrentCUDAStream().stream());
  TORCH_CHECK(!error, error);
  return y;
}

TORCH_LIBRARY_IMPL(demo, CUDA, m) { m.impl("twice", &twice_cuda); }
#endif
