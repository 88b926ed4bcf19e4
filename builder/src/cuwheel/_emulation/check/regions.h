// The memory that kernels may use, each piece with the records of its accesses.
//
// Fresh memory is filled with a pattern, and counts as unset while it holds that and has no record
// of a write. So host code needs no instrumentation to set memory, and a copy carries the state.
#pragma once

#include <deque>
#include <memory>

#include "places.h"
#include "records.h"

namespace cuwheel::check {

// A NaN, as a float and as a double, and no likely integer.
constexpr uint32_t kUnset = 0xfff7a5c3;

inline uint8_t unset_byte(uintptr_t address) { return uint8_t(kUnset >> address % 4 * 8); }
inline bool looks_unset(uintptr_t address) {
  return *reinterpret_cast<const volatile uint8_t*>(address) == unset_byte(address);
}

// Zeros, which take up memory only where they are written.
class Zeros : public Range {
 public:
  explicit Zeros(size_t size) : Range{0, size} {
    void* memory = nullptr;
    if (is_small()) {
      if (size && !posix_memalign(&memory, 1024, size)) memset(memory, 0, size);
    } else {
      memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    start = memory == MAP_FAILED ? 0 : uintptr_t(memory);
  }
  Zeros(const Zeros&) = delete;
  ~Zeros() {
    if (start) is_small() ? free(pointer()) : void(munmap(pointer(), bytes));
  }

  void* pointer() const { return reinterpret_cast<void*>(start); }
  void advise(int advice) const {
    if (start && !is_small()) madvise(pointer(), bytes, advice);
  }

 private:
  bool is_small() const { return bytes < 16 << 10; }
};

struct Region : Range {
  enum Kind { kAllocation, kVariable, kShared, kDynamicShared, kBorrowed };
  const Kind kind;
  std::string name;
  size_t reach = 64;  // An access up to this far outside was meant for this region.
  bool starts_unset = false, is_freed = false;
  Trace allocated_at, freed_at;
  // Accesses of 1, 2 and 4 bytes have separate records. These are in use in that launch.
  std::atomic<unsigned> units{0};
  uint64_t launch = 0;

  // For memory that exists.
  Region(Kind its_kind, Range range) : Range(range), kind(its_kind), own_(0) { use_large_pages(); }

  // With memory of its own, which nothing else is near.
  Region(Kind its_kind, size_t size)
      : Range{0, size},
        kind(its_kind),
        reach(std::clamp<size_t>(size * 4 & -1024, size <= 256 ? 1024 : 64 << 10, 1 << 20)),
        own_(size + 2 * reach) {
    start = own_.start + reach;
    use_large_pages();
  }

  bool has_memory() const { return records_.start && (own_.start || !own_.bytes); }
  bool is_shared() const { return kind == kShared || kind == kDynamicShared; }
  size_t distance(uintptr_t address) const {
    return address < start ? start - address : holds(address) ? 0 : address - end() + 1;
  }

  // They are indexed by the address divided by the unit.
  Cells cells(unsigned unit) const {
    const size_t count = words_ * 4 / unit;
    Cell* all = static_cast<Cell*>(records_.pointer()) + 3 * (count - words_);
    all -= (start & -4) / unit;
    return {all, all + count, all + 2 * count};
  }

  void make_unset() {
    starts_unset = true;
    std::fill_n(reinterpret_cast<uint32_t*>(start), bytes / 4, kUnset);
    for (uintptr_t at = end() & -4; at < end(); ++at) {
      *reinterpret_cast<uint8_t*>(at) = unset_byte(at);
    }
  }

  void discard() const { own_.advise(MADV_DONTNEED), records_.advise(MADV_DONTNEED); }

 private:
  void use_large_pages() const {
    if (bytes >= 4 << 20) own_.advise(MADV_HUGEPAGE), records_.advise(MADV_HUGEPAGE);
  }

  Zeros own_;
  // The surplus keeps the arrays out of each other's cache sets.
  const size_t words_ = bytes / 4 + (bytes < 1024 ? 2 : 40);
  Zeros records_{words_ * (1 + 2 + 4) * 3 * sizeof(Cell)};
};

// All but shared memory. Hold the lock.
class Regions {
 public:
  static Regions& get() {
    static Regions& only = *new Regions;
    return only;
  }

  Region* add(std::unique_ptr<Region> region) {
    if (!region->has_memory()) return nullptr;
    auto& entry = table_[region->start];
    if (entry) retired_.push_back(std::move(entry));
    return (entry = std::move(region)).get();
  }

  // The last that starts at or below the address, and the next. Either may be null.
  std::array<Region*, 2> around(uintptr_t address) const {
    const auto after = table_.upper_bound(address);
    return {after == table_.begin() ? nullptr : std::prev(after)->second.get(),
            after == table_.end() ? nullptr : after->second.get()};
  }

  Region* holding(uintptr_t address) const {
    Region* region = around(address)[0];
    return region && region->holds(address) ? region : nullptr;
  }

  // An allocation keeps its addresses for a while, so that a use of them can be told.
  void remove(Region& region) {
    if (region.kind == Region::kAllocation) {
      region.is_freed = true;
      region.discard();
      freed_.push_back(region.start);
      freed_bytes_ += region.bytes;
    } else {
      retired_.push_back(std::move(table_.extract(region.start).mapped()));
    }
    set_in_use(in_use_);
  }

  // A launch may have pointers to any region.
  void set_in_use(bool in_use) {
    if ((in_use_ = in_use)) return;
    retired_.clear();
    for (; freed_.size() > 4096 || freed_bytes_ > 16ull << 30; freed_.pop_front()) {
      freed_bytes_ -= table_.extract(freed_.front()).mapped()->bytes;
    }
  }

 private:
  std::map<uintptr_t, std::unique_ptr<Region>> table_;
  std::vector<std::unique_ptr<Region>> retired_;
  std::deque<uintptr_t> freed_;
  size_t freed_bytes_ = 0;
  bool in_use_ = false;
};

}  // namespace cuwheel::check
