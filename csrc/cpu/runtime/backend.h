// The CPU as a device. Each group of methods is defined in the file of its subject.
#pragma once

#include "core/runtime/backend.h"

namespace ck::cpu {

// Elements that are worth waking a thread for.
constexpr Index kTaskItems = Index{1} << 16;

class Cpu final : public Backend {
 public:
  Cpu();

  MemoryInfo memory_info() override { return host_memory(); }
  StoragePtr allocate(size_t bytes, Memory memory) override;
  StoragePtr borrow(void* data, Owner owner) override;
  size_t cached_bytes() override;
  void release_cache() override;
  void set_limit(size_t bytes) override;

  const StreamPtr& default_stream() override { return default_stream_; }
  StreamPtr make_stream() override;
  std::unique_ptr<Event> make_event(bool timed) override;
  void synchronize() override {}

  void evaluate(const Elementwise& work) override;
  void convert(const Conversion& work) override;
  void reduce(const Reduction& work) override;
  void fill(void* out, Index count, DType dtype, const void* value) override;

  std::unique_ptr<VectorStore> make_vector_store(Score kind, RowFormat format) override;
  std::unique_ptr<CodeStore> make_code_store(Score kind, Subspaces subspaces) override;
  Fault stage(Rows rows, Staging how, void* out) override;
  void decode_keys(Score kind, size_t count, float* scores, std::int64_t* ids) override;

  Pooled<Node> bfs(const Bfs& work) override;
  std::optional<bool> shortest_paths(const ShortestPaths& work) override;
  void cosines(const Cosines& work) override;

  std::unique_ptr<Joiner> make_joiner() override;

 private:
  const StreamPtr default_stream_;
};

}  // namespace ck::cpu
