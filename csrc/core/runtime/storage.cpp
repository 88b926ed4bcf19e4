#include "core/runtime/storage.h"

#include <algorithm>
#include <utility>

#include "core/runtime/backend.h"

namespace ck {

Storage::Storage(Backend& backend, Memory memory)
    : backend(backend), memory(memory), asynchronous_(backend.device.has_value()) {
  if (asynchronous_) writer_ = current_stream(backend);
}

void Storage::use(Access access, const StreamPtr& stream) {
  if (!asynchronous_) return;
  // Declared before the lock: letting go of an adopted stream can run its owner's code.
  std::vector<StreamPtr> old_readers;
  StreamPtr old_writer;
  std::lock_guard lock(mutex_);
  const auto is_this = [&](const StreamPtr& other) { return other->same_as(*stream); };
  if (access == Access::write) {
    stream->follow(*writer_);
    for (const StreamPtr& reader : readers_) stream->follow(*reader);
    old_readers.swap(readers_);
    old_writer = std::exchange(writer_, stream);
  } else if (!is_this(writer_) && std::none_of(readers_.begin(), readers_.end(), is_this)) {
    stream->follow(*writer_);
    // An array that outlives many streams must not keep them all.
    constexpr size_t kManyReaders = 16;
    if (readers_.size() == kManyReaders) {
      for (const StreamPtr& reader : readers_) stream->follow(*reader);
      old_readers.swap(readers_);
    }
    readers_.push_back(stream);
  }
}

std::vector<StreamPtr> Storage::streams() const {
  if (!asynchronous_) return {};
  std::lock_guard lock(mutex_);
  std::vector<StreamPtr> all{writer_};
  all.insert(all.end(), readers_.begin(), readers_.end());
  return all;
}

const Stream& Storage::last_stream() {
  for (const StreamPtr& reader : readers_) writer_->follow(*reader);
  return *writer_;
}

}  // namespace ck
