// A GPU as a device. Each group of methods is defined in the file of its subject.
#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "core/runtime/gpu.h"
#include "cuda/entry_points.h"
#include "cuda/runtime/block_cache.h"
#include "cuda/runtime/runtime.h"

#if CUDART_VERSION < 11040
#error "cukernels needs CUDA 11.4 or later. Point CUWHEEL_TOOLKIT at one, or set CUWHEEL_CUDA=off."
#endif

// A GPU that drives a display ends kernels that run for seconds, so work is cut into launches of
// about this many elements. Tests lower it, to reach the cuts with small arrays.
#ifndef CK_LAUNCH_ITEMS
#define CK_LAUNCH_ITEMS (1 << 28)
#endif

namespace ck::cuda {

inline cudaStream_t handle_of(const Stream& stream) {
  return reinterpret_cast<cudaStream_t>(stream.handle);
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(int ordinal, int built_for);

  MemoryInfo memory_info() override;
  StoragePtr allocate(size_t bytes, Memory memory) override;
  StoragePtr borrow(void* data, Owner owner) override;
  size_t cached_bytes() override;
  void release_cache() override;
  void set_limit(size_t bytes) override;
  void transfer(void* to, const Storage& to_storage, const void* from, const Storage& from_storage,
                size_t bytes) override;
  Owner lend_pinned(size_t bytes) override;
  void enable_peer_access(Gpu& peer) override;

  const StreamPtr& default_stream() override { return default_stream_; }
  StreamPtr make_stream() override;
  StreamPtr adopt_stream(std::uintptr_t handle, Owner owner) override;
  std::unique_ptr<Event> make_event(bool timed) override;
  void synchronize() override;

  void evaluate(const Elementwise& work) override;
  void convert(const Conversion& work) override;
  void reduce(const Reduction& work) override;
  void fill(void* out, Index count, DType dtype, const void* value) override;
  bool has_cublas() override;
  void multiply(const Product& work) override;
  std::unique_ptr<Module> load_module(const std::string& image) override;

  std::unique_ptr<VectorStore> make_vector_store(Score kind, RowFormat format) override;
  std::unique_ptr<CodeStore> make_code_store(Score kind, Subspaces subspaces) override;
  Fault stage(Rows rows, Staging how, void* out) override;
  void decode_keys(Score kind, size_t count, float* scores, std::int64_t* ids) override;
  bool has_tensor_cores() override;
  void half_cosines(Matrix<const Half> queries, Matrix<const Half> vectors,
                    Matrix<float> out) override;

  Pooled<Node> bfs(const Bfs& work) override;
  std::optional<bool> shortest_paths(const ShortestPaths& work) override;
  void cosines(const Cosines& work) override;

  std::unique_ptr<Joiner> make_joiner() override;

  // The rest is for cuda/, and is called inside a Scope.

  cudaStream_t stream() { return handle_of(*current_stream(*this)); }
  int attribute(cudaDeviceAttr which) const;

  // Null if the device has no stream-ordered pools.
  cudaMemPool_t pool();

  // Tries `attempt` again after giving back what is cached, and then throws with the sizes.
  void obtain(size_t bytes, const std::function<cudaError_t()>& attempt);

  // Gives memory back to the pool, after the work that `stream` holds now.
  void recycle(void* data, size_t bytes, const Stream& stream);

  // Lets go of `owner` once the work that `stream` holds now is done, and a later call notices.
  void release_after(const Stream& stream, Owner owner);
  void release_finished();

  const int ordinal;
  const int built_for;  // The architecture that its kernels were compiled as, such as 80.
  std::atomic<size_t> unified_bytes{0};

 private:
  struct Pending {
    std::unique_ptr<Event> event;
    Owner owner;
  };

  struct PinnedRoom {
    void* data = nullptr;
    std::atomic<bool> lent{false};
  };

  void trim_block_cache(size_t room);

  const StreamPtr default_stream_;
  std::mutex mutex_;
  bool pool_sought_ = false;
  std::atomic<cudaMemPool_t> pool_{nullptr};
  std::list<Pending> pending_;
  BlockCache block_cache_;
  PinnedRoom rooms_[2];  // For queries and for rows.
};

// Calls launch(first, blocks) on runs of blocks that each touch about `items` elements.
template <class Launch>
void launch_in_runs(Index blocks, Index items, const char* action, const Launch& launch) {
  const Index run = std::max<Index>(CK_LAUNCH_ITEMS / items, 1);
  for (Index first = 0; first < blocks; first += run) {
    launch(first, static_cast<unsigned>(std::min(run, blocks - first)));
    check(cudaGetLastError(), action);
  }
}

}  // namespace ck::cuda
