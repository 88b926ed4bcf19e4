// Errors, device memory and access to a GPU. Nothing touches CUDA before the first Session.
#pragma once

#include <cuda_runtime.h>

#include <mutex>

#include "core/matrix.h"

namespace ck::cuda {

// Throws the ck error that fits `status`. `action` completes "CUDA failed to ...".
void check(cudaError_t status, const char* action);

// Owns memory on the GPU that was current when it was allocated.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  size_t bytes() const { return bytes_; }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
  int gpu_ = 0;
};

// Makes a GPU current on this thread for a scope. Other libraries share that setting.
class CurrentGpu {
 public:
  explicit CurrentGpu(int gpu);
  CurrentGpu(const CurrentGpu&) = delete;
  ~CurrentGpu();

 private:
  int gpu_;
  int previous_ = 0;
};

// Working memory. All calls on a GPU share one buffer of each kind, kept from call to call.
enum class Scratch { queries, scores, mask, candidates, best, kinds };

struct GpuState;

// Exclusive use of one GPU's stream and working memory.
class Session {
 public:
  explicit Session(int gpu);

  cudaStream_t stream() const;

  // The contents are undefined, and earlier pointers of this kind become invalid.
  template <class T>
  T* scratch(Scratch kind, size_t count) {
    return static_cast<T*>(scratch_bytes(kind, count * sizeof(T)));
  }

  // Queues a copy from the host or this GPU. `from` must last until the next wait.
  template <class T>
  void copy(T* to, const T* from, size_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()), "copy data");
  }

  // Copies a contiguous matrix to the host and waits for it.
  template <class T>
  void download(Matrix<T> to, const T* from) {
    if (to.rows == 1 || to.stride == to.cols) {
      copy(to.data, from, to.rows * to.cols);
    } else {
      const size_t row_bytes = to.cols * sizeof(T);
      check(cudaMemcpy2DAsync(to.data, to.stride * sizeof(T), from, row_bytes, row_bytes, to.rows,
                              cudaMemcpyDeviceToHost, stream()),
            "copy results");
    }
    wait();
  }

  void wait();

 private:
  void* scratch_bytes(Scratch kind, size_t bytes);

  GpuState& state_;
  std::lock_guard<std::mutex> lock_;
  CurrentGpu current_;
};

}  // namespace ck::cuda
