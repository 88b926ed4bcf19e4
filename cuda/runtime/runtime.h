// Errors, and the guard around every use of CUDA. Nothing touches CUDA before gpu_count().
#pragma once

#include <cuda_runtime.h>

#include <exception>

namespace ck::cuda {

// Throws the ck error that fits `status`. `action` completes "CUDA failed to ...".
void check(cudaError_t status, const char* action);

// For a failure that has nobody to tell, and must not be blamed on the next launch.
void ignore(cudaError_t status);

// Reads the answer of cudaStreamQuery or cudaEventQuery.
bool finished(cudaError_t status);

// Whether it is ordinary host memory, which kernels cannot reach. It is called inside a Scope.
bool is_pageable(const void* data);

// False after a fork, after a fault and during exit.
bool usable();

// Refuses a GPU that this process cannot use, and holds back exit while it lives. A thread that
// gets here during exit sleeps for good.
class Call {
 public:
  explicit Call(int ordinal);
  Call(const Call&) = delete;
  ~Call();
};

// A Call that makes the GPU's primary context current. Other libraries share that setting.
class Scope {
 public:
  explicit Scope(int ordinal);
  Scope(const Scope&) = delete;
  ~Scope();

 private:
  Call call_;
  int ordinal_;
  int previous_;
  bool unbinds_ = false;
};

// For destructors. A GPU that cannot be used any more has lost what there was to give back.
template <class Work>
void clean_up(int ordinal, const Work& work) {
  if (!usable()) return;
  try {
    const Scope scope(ordinal);
    work();
  } catch (const std::exception&) {
    // A fault that shows here is remembered, and raised by the next call.
  }
}

}  // namespace ck::cuda
