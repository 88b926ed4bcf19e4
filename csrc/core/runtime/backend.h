// One device: what csrc/cpu/ and cuda/ both implement. Every argument has been validated by the
// time it gets here. Work goes to the thread's current stream, and array work is never empty.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/runtime/budget.h"
#include "core/runtime/layout.h"
#include "core/runtime/matrix.h"
#include "core/runtime/process.h"
#include "core/runtime/program.h"
#include "core/runtime/storage.h"

namespace ck {

// Each subject defines its own types, in the folder of its name.
template <class T>
class Pooled;
enum class Score;
struct RowFormat;
struct Subspaces;
struct Staging;
using Fault = unsigned long long;
class VectorStore;
class CodeStore;
using Node = std::uint32_t;
struct Bfs;
struct ShortestPaths;
struct Cosines;
class Joiner;

// A program that is computed in the wide type of `dtype`, into a contiguous result.
struct Elementwise {
  Program program;
  DType dtype, out_type, input_types[kMaxInputs];
  // Plain arithmetic, and every array is of one float type. Each backend has a faster way for it.
  bool plain;
  int input_count;
  const void* inputs[kMaxInputs];
  void* out;
  Layout<kMaxInputs> layout;
};

// A copy that may change the type and the layout. The two sides do not overlap.
struct Conversion {
  static constexpr int kTo = 0, kFrom = 1;
  void* to;
  const void* from;
  DType to_type, from_type;
  Layout<2> layout;
  // The type stays, `to` has a stride of 1 on the last axis, and `from` on the one before it.
  bool transposes;
};

enum class Fold { sum, max, min, argmax, argmin };

// Folds the middle axis of a contiguous (outer, length, inner) array. Sums of floats are divided.
// Positions, and sums of other types, are int64.
struct Reduction {
  DType dtype;
  const void* in;
  void* out;
  Index outer, length, inner;
  double divisor;
  Fold fold;
};

// Never destroyed, because arrays may outlive the interpreter.
class Backend {
 public:
  explicit Backend(Device device) : device(device), budget{device} {}

  virtual MemoryInfo memory_info() = 0;
  // May give device memory in place of unified memory.
  virtual StoragePtr allocate(size_t bytes, Memory memory) = 0;
  // Another library's memory, ready on the current stream. `owner` outlasts our work on it.
  virtual StoragePtr borrow(void* data, Owner owner) = 0;
  // Memory that was freed, and is kept for reuse.
  virtual size_t cached_bytes() = 0;
  virtual void release_cache() = 0;
  virtual void set_limit(size_t bytes) = 0;

  virtual const StreamPtr& default_stream() = 0;
  virtual StreamPtr make_stream() = 0;
  virtual std::unique_ptr<Event> make_event(bool timed) = 0;
  virtual void synchronize() = 0;

  virtual void evaluate(const Elementwise& work) = 0;
  virtual void convert(const Conversion& work) = 0;
  virtual void reduce(const Reduction& work) = 0;
  // `value` points to one element, on the host.
  virtual void fill(void* out, Index count, DType dtype, const void* value) = 0;

  virtual std::unique_ptr<VectorStore> make_vector_store(Score kind, RowFormat format) = 0;
  virtual std::unique_ptr<CodeStore> make_code_store(Score kind, Subspaces subspaces) = 0;
  // Both pointers are to this device's memory. It waits for the current stream.
  virtual Fault stage(Rows rows, Staging how, void* out) = 0;
  // As decode_key() on each. The keys are in `ids`.
  virtual void decode_keys(Score kind, size_t count, float* scores, std::int64_t* ids) = 0;

  // Returns the nodes at `last_depth`, in any order.
  virtual Pooled<Node> bfs(const Bfs& work) = 0;
  // Returns false if no shortest path has a flat edge. A GPU returns nothing if it gives up.
  virtual std::optional<bool> shortest_paths(const ShortestPaths& work) = 0;
  virtual void cosines(const Cosines& work) = 0;

  virtual std::unique_ptr<Joiner> make_joiner() = 0;

  const Device device;
  Budget budget;

 protected:
  ~Backend() = default;
};

namespace cpu {
// The host, where arguments arrive and results go.
Backend& backend();
}  // namespace cpu

}  // namespace ck
