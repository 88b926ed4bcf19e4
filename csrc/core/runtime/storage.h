// A block of memory that arrays share.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/runtime/stream.h"

namespace ck {

enum class Memory { device, pinned, unified };
enum class Access { read, write };

// On a GPU it knows the streams that have work on it, so that each use waits for the last write,
// a write waits for every read, and the memory is not reused before all of them.
class Storage {
 public:
  Storage(Backend& backend, Memory memory);
  Storage(const Storage&) = delete;
  virtual ~Storage() = default;

  // Call before queueing work that touches the memory. A write comes from the storage's device.
  void use(Access access, const StreamPtr& stream);
  void use(Access access) {
    if (asynchronous_) use(access, current_stream(backend));
  }

  // The streams that may still have work on it; the last writer is first.
  std::vector<StreamPtr> streams() const;

  Backend& backend;
  const Memory memory;
  char* data = nullptr;

 protected:
  // For destructors. Returns a stream that is behind all work on the memory.
  const Stream& last_stream();

 private:
  const bool asynchronous_;  // False on the CPU, where work is over when its call returns.
  mutable std::mutex mutex_;
  StreamPtr writer_;
  std::vector<StreamPtr> readers_;
};

using StoragePtr = std::shared_ptr<Storage>;

}  // namespace ck
