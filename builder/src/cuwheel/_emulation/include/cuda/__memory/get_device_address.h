// <cuda/functional> includes this. In recent versions NVIDIA's brings in the driver API.
#pragma once

namespace cuda {

template <class T>
T* get_device_address(T& variable) {
  return __builtin_addressof(variable);
}

}  // namespace cuda
