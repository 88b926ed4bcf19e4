#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

namespace stable = torch::stable;

static stable::Tensor twice_cpu(const stable::Tensor& input) {
  const stable::Tensor x = stable::contiguous(input), y = stable::empty_like(x);
  const float* from = x.const_data_ptr<float>();
  float* to = y.mutable_data_ptr<float>();
  for (int64_t i = 0, n = x.numel(); i < n; ++i) to[i] = 2 * from[i];
  return y;
}

STABLE_TORCH_LIBRARY(demo, m) { m.def("twice(Tensor x) -> Tensor"); }
STABLE_TORCH_LIBRARY_IMPL(demo, CPU, m) { m.impl("twice", TORCH_BOX(&twice_cpu)); }

#ifdef CUWHEEL_WITH_CUDA
#include <torch/csrc/stable/accelerator.h>

#include "twice.h"

static stable::Tensor twice_cuda(const stable::Tensor& input) {
  const stable::accelerator::DeviceGuard guard(input.get_device_index());
  const stable::Tensor x = stable::contiguous(input), y = stable::empty_like(x);
  void* stream = nullptr;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(x.get_device_index(), &stream));
  const char* error =
      launch_twice(x.const_data_ptr<float>(), y.mutable_data_ptr<float>(), x.numel(), stream);
  STD_TORCH_CHECK(!error, error);
  return y;
}

STABLE_TORCH_LIBRARY_IMPL(demo, CUDA, m) { m.impl("twice", TORCH_BOX(&twice_cuda)); }
#endif
