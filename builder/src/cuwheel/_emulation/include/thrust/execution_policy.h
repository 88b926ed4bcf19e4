// Thrust runs on its C++ system here, which lacks the policies that take a stream.
#pragma once
#pragma GCC system_header

#include_next <thrust/execution_policy.h>

#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>

namespace cuwheel {

struct DevicePolicy : thrust::device_execution_policy<DevicePolicy> {
  // The work is done at once, so a stream that is being captured must be an error.
  DevicePolicy on(cudaStream_t stream) const {
    if (const cudaError_t error = cudaStreamSynchronize(stream)) {
      throw thrust::system_error(error, thrust::cuda_category());
    }
    return *this;
  }
  // Temporary storage comes from malloc.
  template <class Allocator>
  DevicePolicy operator()(Allocator&&) const {
    return *this;
  }
};

}  // namespace cuwheel

THRUST_NAMESPACE_BEGIN
namespace cuda {
inline constexpr ::cuwheel::DevicePolicy par, par_nosync;
}
namespace system::cuda {
using thrust::cuda::par, thrust::cuda::par_nosync;
}
THRUST_NAMESPACE_END
