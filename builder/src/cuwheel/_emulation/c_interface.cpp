// The runtime's functions under their C names, for an emulated module that has C sources.
#include "include/cuwheel/c_interface.h"
#include "include/cuda_runtime.h"

// In a namespace, as the global names are those of the C++ functions. They are weak, because a
// project may bring its own.
namespace cuwheel_c {
extern "C" {

#define CUWHEEL_FORWARD(Result, name, parameters, arguments)           \
  __attribute__((weak)) CUWHEEL_PRIVATE Result cuda##name parameters { \
    return ::cuda##name arguments;                                     \
  }
#define CUWHEEL_CALL(...) CUWHEEL_FORWARD(cudaError_t, __VA_ARGS__)
CUWHEEL_C_FUNCTIONS(CUWHEEL_CALL)
CUWHEEL_FORWARD(const char*, GetErrorName, (cudaError_t error), (error))
CUWHEEL_FORWARD(const char*, GetErrorString, (cudaError_t error), (error))
}
}  // namespace cuwheel_c
