// Kernels by name, so that Python can launch any of them.
#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

struct Bytes {
  void* data;
  size_t size;
};

struct Call {
  dim3 grid, block;
  size_t shared;
  std::vector<Bytes> arguments;
};

std::map<std::string, cudaError_t (*)(const Call&)>& table();

// The first claim about the runtime that does not hold, or null.
const char* check_runtime(const std::string& subject);
