#pragma once

// What a compiler was told, as text. A macro that is not defined stands for itself.
#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)
#define SEEN                                                                                  \
  EXPANDED(TORCH_EXTENSION_NAME TORCH_API_INCLUDE_EXTENSION_H __cplusplus NDEBUG __OPTIMIZE__ \
               __CUDA_NO_HALF_OPERATORS__ __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_RDC__         \
                   __STRICT_ANSI__ Py_LIMITED_API MINE)

const char* seen_by_nvcc();
int twice_on_the_gpu(int value);
