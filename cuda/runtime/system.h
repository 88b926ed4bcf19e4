// What cuda/ asks of the operating system.
#pragma once

#include <cuda_runtime.h>

#include <string>

namespace ck::cuda {

// A handle from dlopen or LoadLibrary. Null if no driver is installed.
void* driver_library();

// Null if the library has no such symbol.
void* address_in(void* library, const char* name);

// `notify` is called in the child of each later fork.
void after_fork(void (*notify)());

// A kernel's C++ declaration. Windows has no demangler for these symbols, and leaves them to the
// Python package.
std::string demangled(const char* symbol);

// A function of a library that is loaded at run time, or null. cuBLAS and the driver are declared
// by hand: building then takes none of their headers, and the wheel needs neither to import.
template <class Signature>
Signature* function_in(void* library, const char* name) {
  return reinterpret_cast<Signature*>(address_in(library, name));
}

// A function of the driver's. Its error codes are the runtime's.
template <class... Parameters>
struct Entry {
  explicit Entry(const char* name)
      : call(function_in<cudaError_t(Parameters...)>(driver_library(), name)) {}
  cudaError_t (*const call)(Parameters...);
};

}  // namespace ck::cuda
