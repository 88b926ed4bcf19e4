#pragma once

#include <mutex>
#include <vector>

#include "core/runtime/matrix.h"

namespace ck::cuda {

// Small blocks of the pool that were freed on the default stream, and may be used on it again at
// once. That spares two calls of CUDA, which together take longer than a small kernel's launch.
class BlockCache {
 public:
  static constexpr size_t kLargest = size_t{8} << 20, kMostBytes = 4 * kLargest, kMostBlocks = 64;

  // Null if there is none of that size.
  void* take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (size_t i = blocks_.size(); i-- > 0;) {
      if (blocks_[i].bytes == bytes) return remove(i);
    }
    return nullptr;
  }

  void put(void* data, size_t bytes) {
    const std::lock_guard lock(mutex_);
    blocks_.push_back({data, bytes});
    bytes_ += bytes;
  }

  // The oldest block while they pass `room` or their own bounds, and then null.
  void* surplus(size_t room) {
    const std::lock_guard lock(mutex_);
    const bool fit = bytes_ <= std::min(room, kMostBytes) && blocks_.size() <= kMostBlocks;
    return fit ? nullptr : remove(0);
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  struct Block {
    void* data;
    size_t bytes;
  };

  void* remove(size_t index) {
    const Block block = blocks_[index];
    blocks_.erase(blocks_.begin() + index);
    bytes_ -= block.bytes;
    return block.data;
  }

  std::mutex mutex_;
  std::vector<Block> blocks_;  // Oldest first.
  size_t bytes_ = 0;
};

}  // namespace ck::cuda
