// The runtime's functions under their C names, for an emulated module that has C sources.
#include "include/cuwheel/c_interface.h"
#include "include/cuda_runtime.h"
// The libraries are slow to compile, so they are here only if the module links them.
#ifdef CUWHEEL_LINKS_CUBLAS
#include "include/cublas_v2.h"
#include "include/cuwheel/blas/c_interface.h"
#endif
#ifdef CUWHEEL_LINKS_CURAND
#include "include/curand.h"
#include "include/cuwheel/rng/c_interface.h"
#endif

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

#define CUWHEEL_POINT(Result, name, ...) \
  CUWHEEL_C_POINTER(Result, name, __VA_ARGS__) Result (*const name)(__VA_ARGS__) = ::name;
#ifdef CUWHEEL_LINKS_CUBLAS
#define CUWHEEL_BLAS(...) CUWHEEL_POINT(cublasStatus_t, __VA_ARGS__)
#define CUWHEEL_BOTH(name, ...) CUWHEEL_BLAS(name, __VA_ARGS__) CUWHEEL_BLAS(name##_v2, __VA_ARGS__)
CUWHEEL_C_CUBLAS(CUWHEEL_BLAS, CUWHEEL_BOTH)
#endif
#ifdef CUWHEEL_LINKS_CURAND
#define CUWHEEL_RNG(...) CUWHEEL_POINT(curandStatus_t, __VA_ARGS__)
CUWHEEL_C_CURAND(CUWHEEL_RNG)
#endif

}  // namespace cuwheel_c
