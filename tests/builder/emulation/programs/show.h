// For programs whose output is compared with a GPU's.
#pragma once

#include <cstdio>
#include <initializer_list>

// The call and its result.
#define TRY(...) printf("%s: %s\n", #__VA_ARGS__, (tried(__VA_ARGS__)))
// Nothing, unless it fails.
#define DO(...) \
  if (const cudaError_t error = (__VA_ARGS__)) printf("line %d: %s\n", __LINE__, tried(error))
#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

inline const char* tried(cudaError_t error) {
  cudaGetLastError();
  return cudaGetErrorName(error);
}
