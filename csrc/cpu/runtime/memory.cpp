// Host memory. Large blocks are kept when freed: touching fresh pages for the first time
// costs more than most operations on them.
#include "cpu/runtime/memory.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "core/runtime/pages.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr size_t kAlignment = 64;  // A cache line, and what JAX needs to share memory.
constexpr size_t kMinCached = size_t{128} << 10, kMaxCachedBlocks = 128;

struct Free {
  void operator()(char* data) const { std::free(data); }
};

struct Block {
  std::unique_ptr<char, Free> start;
  size_t bytes = 0;
};

// No call waits for the lock, which a fork may have copied while it was held. Whoever finds it
// taken does without the cache.
class Cache {
 public:
  std::atomic<size_t> bytes{0};
  const size_t capacity = std::min(size_t{1} << 30, host_memory().total / 8);

  Block take(size_t wanted) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    for (size_t i = lock ? blocks_.size() : 0; i-- > 0;) {
      if (blocks_[i].bytes >= wanted && blocks_[i].bytes - wanted <= wanted / 8) return remove(i);
    }
    return {};
  }

  void put(Block block, size_t room) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    room = std::min(room, capacity);
    if (!lock || block.bytes > room) return;
    while (blocks_.size() == kMaxCachedBlocks || bytes + block.bytes > room) remove(0);
    bytes += block.bytes;
    blocks_.push_back(std::move(block));
  }

  void clear() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    while (lock && !blocks_.empty()) remove(0);
  }

 private:
  Block remove(size_t index) {
    Block block = std::move(blocks_[index]);
    blocks_.erase(blocks_.begin() + index);
    bytes -= block.bytes;
    return block;
  }

  std::mutex mutex_;
  std::vector<Block> blocks_;  // Oldest first.
};

Cache& cache() {
  static Cache* const cache = new Cache();
  return *cache;
}

char* align_up(char* data, size_t alignment) {
  return data + (0 - reinterpret_cast<std::uintptr_t>(data)) % alignment;
}

Block new_block(size_t bytes) {
  auto* start = static_cast<char*>(std::malloc(bytes + kAlignment));
  if (!start) {
    cache().clear();
    start = static_cast<char*>(std::malloc(bytes + kAlignment));
  }
  if (!start) {
    const MemoryInfo memory = host_memory();
    throw OutOfMemoryError("cannot allocate " + size_text(bytes) + " on cpu, which has " +
                           std::to_string(memory.free >> 20) + " of " + size_text(memory.total) +
                           " free. Delete arrays, or work on smaller ones.");
  }
  prefer_huge_pages(start, bytes);
  return {std::unique_ptr<char, Free>(start), bytes};
}

class Owned final : public Storage {
 public:
  Owned(Backend& backend, size_t bytes, Memory memory)
      : Storage(backend, memory), charge_(backend.budget, bytes) {
    if (bytes >= kMinCached) block_ = cache().take(bytes);
    if (!block_.start) block_ = new_block(bytes);
    data = align_up(block_.start.get(), kAlignment);
    charge_.confirm();
  }

  ~Owned() override {
    if (block_.bytes >= kMinCached) cache().put(std::move(block_), backend.budget.limit);
  }

 private:
  Charge charge_;
  Block block_;
};

class Uncached final : public Storage {
 public:
  Uncached(Backend& backend, size_t bytes)
      : Storage(backend, Memory::device), charge_(backend.budget, bytes), block_(new_block(bytes)) {
    data = align_up(block_.start.get(), kAlignment);
    charge_.confirm();
  }

  // free() alone may keep tens of MiB for the process.
  ~Uncached() override { discard_pages(data, block_.bytes); }

 private:
  Charge charge_;
  Block block_;
};

struct Borrowed final : Storage {
  Borrowed(Backend& backend, void* start, Owner owner)
      : Storage(backend, Memory::device), owner(std::move(owner)) {
    data = static_cast<char*>(start);
  }
  const Owner owner;
};

}  // namespace

StoragePtr allocate_uncached(size_t bytes) { return std::make_shared<Uncached>(backend(), bytes); }

void move_bytes(char* to, char* from, size_t bytes) {
  constexpr size_t kPiece = size_t{4} << 20;  // Aligned, so that it holds whole huge pages.
  for (char* const end = from + bytes; from < end;) {
    const size_t piece = std::min(end - from, align_up(from + 1, kPiece) - from);
    std::memcpy(to, from, piece);
    discard_pages(from, piece);
    to += piece, from += piece;
  }
}

StoragePtr Cpu::allocate(size_t bytes, Memory memory) {
  return std::make_shared<Owned>(*this, bytes, memory);
}

StoragePtr Cpu::borrow(void* data, Owner owner) {
  return std::make_shared<Borrowed>(*this, data, std::move(owner));
}

size_t Cpu::cached_bytes() { return cache().bytes; }

void Cpu::release_cache() { cache().clear(); }

void Cpu::set_limit(size_t bytes) {
  budget.limit = bytes;
  if (cached_bytes() > bytes) release_cache();
}

}  // namespace ck::cpu
