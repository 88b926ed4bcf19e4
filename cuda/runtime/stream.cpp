#include <utility>

#include "cuda/runtime/backend.h"

namespace ck::cuda {
namespace {

class CudaEvent final : public Event {
 public:
  CudaEvent(CudaGpu& gpu, bool timed) : Event(gpu) {
    const Scope scope(gpu.ordinal);
    check(cudaEventCreateWithFlags(&handle, timed ? cudaEventDefault : cudaEventDisableTiming),
          "create an event");
  }

  ~CudaEvent() override {
    clean_up(*backend.device, [&] { check(cudaEventDestroy(handle), "destroy an event"); });
  }

  void record(const Stream& stream) override {
    const Scope scope(*backend.device);
    check(cudaEventRecord(handle, handle_of(stream)), "record an event");
  }

  bool done() const override {
    const Scope scope(*backend.device);
    return finished(cudaEventQuery(handle));
  }

  void synchronize() const override {
    const Scope scope(*backend.device);
    check(cudaEventSynchronize(handle), "finish its work");
  }

  double milliseconds_since(const Event& start) const override {
    const Scope scope(*backend.device);
    float elapsed = 0;
    check(cudaEventElapsedTime(&elapsed, static_cast<const CudaEvent&>(start).handle, handle),
          "time two events");
    return elapsed;
  }

  cudaEvent_t handle = nullptr;
};

// Each call selects the GPU, because handle 0 means the default stream of the current one.
class CudaStream final : public Stream {
 public:
  CudaStream(CudaGpu& gpu, std::uintptr_t handle, Owner owner)
      : Stream(gpu, handle), owner_(std::move(owner)) {}

  bool done() const override {
    const Scope scope(*backend.device);
    return finished(cudaStreamQuery(handle_of(*this)));
  }

  void synchronize() const override {
    const Scope scope(*backend.device);
    check(cudaStreamSynchronize(handle_of(*this)), "finish its work");
    static_cast<CudaGpu&>(backend).release_finished();
  }

  void wait(const Event& event) const override {
    if (!event.backend.device) return;
    const Scope scope(*backend.device);
    check(cudaStreamWaitEvent(handle_of(*this), static_cast<const CudaEvent&>(event).handle, 0),
          "make a stream wait");
  }

 private:
  const Owner owner_;
};

}  // namespace

// The default is CUDA's legacy stream, as in PyTorch and CuPy, so their work and ours is in order.
CudaGpu::CudaGpu(int ordinal, int built_for)
    : Gpu(ordinal),
      ordinal(ordinal),
      built_for(built_for),
      default_stream_(std::make_shared<CudaStream>(*this, 0, nullptr)) {}

StreamPtr CudaGpu::make_stream() {
  const Scope scope(ordinal);
  cudaStream_t handle = nullptr;
  check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "create a stream");
  Owner owner(handle, [this](cudaStream_t stream) {
    clean_up(ordinal, [&] { check(cudaStreamDestroy(stream), "destroy a stream"); });
  });
  return adopt_stream(reinterpret_cast<std::uintptr_t>(handle), std::move(owner));
}

StreamPtr CudaGpu::adopt_stream(std::uintptr_t handle, Owner owner) {
  if (handle == 0 || handle == reinterpret_cast<std::uintptr_t>(cudaStreamLegacy)) {
    return default_stream_;
  }
  return std::make_shared<CudaStream>(*this, handle, std::move(owner));
}

std::unique_ptr<Event> CudaGpu::make_event(bool timed) {
  return std::make_unique<CudaEvent>(*this, timed);
}

void CudaGpu::synchronize() {
  const Scope scope(ordinal);
  check(cudaDeviceSynchronize(), "finish its work");
  release_finished();
}

}  // namespace ck::cuda
