#include "cuda/search/search_workspace.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace ck::cuda {

// Host memory that kernels write.
struct Mailbox {
  std::uint8_t notes[SearchWorkspace::kNotes];
  Key keys[16384];
};

struct WorkspaceState {
  std::mutex mutex;
  void* mailbox = nullptr;
  Buffer scratch[static_cast<size_t>(Scratch::kinds)];
};

namespace {

WorkspaceState& state_of(int ordinal) {
  // Never destroyed, because CUDA may have shut down by the time that destructors run.
  static auto& states = *new std::vector<WorkspaceState>(gpu_count());
  return states[ordinal];
}

// cudaFree waits for every stream of every library. That is worth it only for a large index, whose
// memory the pool would keep from them.
cudaMemPool_t pool_for(CudaGpu& device, size_t bytes) {
  return bytes <= size_t{128} << 20 ? device.pool() : nullptr;
}

}  // namespace

Buffer::Buffer(size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  check(cudaGetDevice(&gpu_), "find the current GPU");
  auto& device = static_cast<CudaGpu&>(gpu(gpu_));
  const cudaMemPool_t pool = pool_for(device, bytes);
  device.obtain(bytes, [&] {
    return pool ? cudaMallocFromPoolAsync(&data_, bytes, pool, device.stream())
                : cudaMalloc(&data_, bytes);
  });
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(gpu_, other.gpu_);
  return *this;
}

Buffer::~Buffer() {
  if (!data_) return;
  clean_up(gpu_, [&] {
    auto& device = static_cast<CudaGpu&>(gpu(gpu_));
    check(pool_for(device, bytes_) ? cudaFreeAsync(data_, device.stream()) : cudaFree(data_),
          "free memory");
  });
}

SearchWorkspace::SearchWorkspace(int ordinal)
    : gpu_(static_cast<CudaGpu&>(cuda::gpu(ordinal))),
      state_(state_of(ordinal)),
      lock_(state_.mutex),
      scope_(ordinal),
      stream_(gpu_.stream()) {}

// A call that failed has not waited, and the next may use the working memory from another stream.
SearchWorkspace::~SearchWorkspace() {
  if (std::uncaught_exceptions() > exceptions_) ignore(cudaStreamSynchronize(stream_));
}

void SearchWorkspace::wait() { check(cudaStreamSynchronize(stream()), "finish its work"); }

Mailbox& SearchWorkspace::mailbox() {
  if (!state_.mailbox) {
    check(cudaHostAlloc(&state_.mailbox, sizeof(Mailbox), cudaHostAllocMapped), "pin host memory");
  }
  return *static_cast<Mailbox*>(state_.mailbox);
}

std::uint8_t* SearchWorkspace::notes() { return mailbox().notes; }

Key* SearchWorkspace::room_for(Matrix<Key> out) {
  const size_t count = out.rows * out.cols;
  const bool is_mailed = count <= std::size(mailbox().keys) && is_pageable(out.data);
  return is_mailed ? mailbox().keys : scratch<Key>(Scratch::best, count);
}

void SearchWorkspace::deliver(Matrix<Key> out, const Key* keys) {
  if (keys != mailbox().keys) return download(out, keys);
  wait();
  for (size_t row = 0; row < out.rows; ++row) {
    std::copy_n(keys + row * out.cols, out.cols, out.row(row));
  }
}

void* SearchWorkspace::scratch_bytes(Scratch kind, size_t bytes) {
  Buffer& buffer = state_.scratch[static_cast<size_t>(kind)];
  if (buffer.bytes() < bytes) {
    buffer = Buffer();  // Freed first, so that the two never have to fit together.
    buffer = Buffer(bytes);
  }
  return buffer.as<void>();
}

}  // namespace ck::cuda
