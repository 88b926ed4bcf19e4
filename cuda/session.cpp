#include "session.h"

#include <utility>
#include <vector>

#include "backend.h"

namespace ck::cuda {

struct SessionState {
  std::mutex mutex;
  Buffer scratch[static_cast<size_t>(Scratch::kinds)];
};

namespace {

SessionState& state_of(int ordinal) {
  gpu(ordinal);  // Refuses a GPU that cannot work.
  // Never destroyed, because CUDA may have shut down by the time that destructors run.
  static auto& states = *new std::vector<SessionState>(gpu_count());
  return states[ordinal];
}

}  // namespace

Buffer::Buffer(size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  check(cudaGetDevice(&gpu_), "find the current GPU");
  static_cast<CudaGpu&>(gpu(gpu_)).obtain(bytes, [&] { return cudaMalloc(&data_, bytes); });
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(gpu_, other.gpu_);
  return *this;
}

Buffer::~Buffer() {
  if (data_) clean_up(gpu_, [&] { check(cudaFree(data_), "free memory"); });
}

Session::Session(int ordinal)
    : state_(state_of(ordinal)),
      lock_(state_.mutex),
      scope_(ordinal),
      stream_(handle_of(*current_stream(gpu(ordinal)))) {}

// A call that failed has not waited, and the next may use the working memory from another stream.
Session::~Session() {
  if (std::uncaught_exceptions() > exceptions_) ignore(cudaStreamSynchronize(stream_));
}

void Session::wait() { check(cudaStreamSynchronize(stream()), "finish its work"); }

void* Session::scratch_bytes(Scratch kind, size_t bytes) {
  Buffer& buffer = state_.scratch[static_cast<size_t>(kind)];
  if (buffer.bytes() < bytes) {
    buffer = Buffer();  // Freed first, so that the two never have to fit together.
    buffer = Buffer(bytes);
  }
  return buffer.as<void>();
}

}  // namespace ck::cuda
