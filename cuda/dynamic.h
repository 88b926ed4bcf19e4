#pragma once

#include <dlfcn.h>

namespace ck::cuda {

// A function of a library that is loaded at run time, or null. cuBLAS and the driver are declared
// by hand: building then takes none of their headers, and the wheel needs neither to import.
template <class Signature>
Signature* function_in(void* library, const char* name) {
  return reinterpret_cast<Signature*>(dlsym(library, name));
}

}  // namespace ck::cuda
