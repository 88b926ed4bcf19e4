#pragma once

#include <cuda_runtime.h>
#include <dlfcn.h>

namespace ck::cuda {

// A function of a library that is loaded at run time, or null. cuBLAS and the driver are declared
// by hand: building then takes none of their headers, and the wheel needs neither to import.
template <class Signature>
Signature* function_in(void* library, const char* name) {
  return reinterpret_cast<Signature*>(dlsym(library, name));
}

// A function of the driver's. Its error codes are the runtime's.
template <class... Parameters>
struct Entry {
  explicit Entry(const char* name)
      : call(function_in<cudaError_t(Parameters...)>(dlopen("libcuda.so.1", RTLD_LAZY), name)) {}
  cudaError_t (*const call)(Parameters...);
};

}  // namespace ck::cuda
