// The memory that search uses. Each of its calls is over when it returns.
#pragma once

#include <climits>
#include <mutex>

#include "core/runtime/matrix.h"
#include "core/search/ranking.h"
#include "cuda/runtime/backend.h"

namespace ck::cuda {

// Owns memory on the GPU that was current when it was allocated. It is had and freed in the order
// of the thread's current stream.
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

// Working memory. All calls on a GPU share one buffer of each kind, kept from call to call.
enum class Scratch { queries, scores, mask, candidates, best, keys, tables, lengths, kinds };

struct Mailbox;
struct WorkspaceState;

// Exclusive use of one GPU's working memory, on the thread's current stream.
class SearchWorkspace {
 public:
  explicit SearchWorkspace(int ordinal);

  ~SearchWorkspace();

  CudaGpu& gpu() const { return gpu_; }
  cudaStream_t stream() const { return stream_; }

  // The contents are undefined, and earlier pointers of this kind become invalid.
  template <class T>
  T* scratch(Scratch kind, size_t count) {
    return static_cast<T*>(scratch_bytes(kind, count * sizeof(T)));
  }

  // kNotes bytes that kernels write and the host reads after a wait, with no copy between.
  static constexpr size_t kNotes = 1024;
  std::uint8_t* notes();

  // Where kernels write the contiguous keys that deliver() then takes to `out`. A few that go to
  // the host are written straight to its memory. The rest are in Scratch::best.
  Key* room_for(Matrix<Key> out);
  void deliver(Matrix<Key> out, const Key* keys);

  // Queues a copy from the host or this GPU. `from` must last until the next wait.
  template <class T>
  void copy(T* to, const T* from, size_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()), "copy data");
  }

  // Copies a contiguous matrix to the host or this GPU, and waits for it.
  template <class T>
  void download(Matrix<T> to, const T* from) {
    if (to.rows == 1 || to.stride == to.cols) {
      copy(to.data, from, to.rows * to.cols);
    } else if (to.stride * sizeof(T) > INT_MAX) {  // More than CUDA takes as a pitch.
      for (size_t row = 0; row < to.rows; ++row) copy(to.row(row), from + row * to.cols, to.cols);
    } else {
      const size_t row_bytes = to.cols * sizeof(T);
      check(cudaMemcpy2DAsync(to.data, to.stride * sizeof(T), from, row_bytes, row_bytes, to.rows,
                              cudaMemcpyDefault, stream()),
            "copy results");
    }
    wait();
  }

  void wait();

 private:
  void* scratch_bytes(Scratch kind, size_t bytes);
  Mailbox& mailbox();

  CudaGpu& gpu_;
  WorkspaceState& state_;
  std::lock_guard<std::mutex> lock_;
  Scope scope_;
  const cudaStream_t stream_;
  const int exceptions_ = std::uncaught_exceptions();
};

}  // namespace ck::cuda
