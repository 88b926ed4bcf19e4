// Loops over scattered memory, as in graphs and joins.
#pragma once

#include <atomic>

#include "core/runtime/interrupt.h"
#include "core/runtime/layout.h"
#include "core/runtime/thread_pool.h"
#include "cpu/runtime/compiler.h"

namespace ck::cpu {

// Calls work(first, last) on pieces of [0, count). A single piece costs no more than a call.
template <class Work>
void in_pieces(Index count, Index piece, const Work& work) {
  if (count <= piece) return work(Index{0}, count);
  parallel_for(pieces(count, piece), [&](size_t task) {
    check_interrupt();
    const Index first = task * piece;
    work(first, std::min(first + piece, count));
  });
}

inline void prefetch(const void* address) { CK_PREFETCH(address); }

// Calls use(i) for each i below `count` that passes test(i), the highest first. Tests are made 64
// at a time with no branch or store between them, so that their cache misses overlap.
template <class Test, class Use>
void for_each_where(Index count, const Test& test, const Use& use) {
  for (Index end = count; end > 0; end -= 64) {
    std::uint64_t passed = 0;
    for (Index i = std::max<Index>(end - 64, 0); i < end; ++i) passed = 2 * passed + test(i);
    for (; passed != 0; passed &= passed - 1) use(end - 1 - lowest_bit(passed));
  }
}

// In place of C++20's atomic_ref.
template <class T>
std::atomic<T>& atomically(T& value) {
  static_assert(sizeof(std::atomic<T>) == sizeof(T) && std::atomic<T>::is_always_lock_free);
  return reinterpret_cast<std::atomic<T>&>(value);
}

constexpr auto kRelaxed = std::memory_order_relaxed;

// One thread's way to add to a list that several fill. It hands over many values at a time.
class Appender {
 public:
  Appender(std::uint32_t* list, std::atomic<Index>& size) : list_(list), size_(size) {}
  Appender(const Appender&) = delete;
  ~Appender() { flush(); }

  void push(std::uint32_t value) {
    held_[count_++] = value;
    if (count_ == kRoom) flush();
  }

 private:
  static constexpr Index kRoom = 512;

  void flush() {
    if (count_ > 0) std::copy_n(held_, count_, list_ + size_.fetch_add(count_, kRelaxed));
    count_ = 0;
  }

  std::uint32_t* const list_;
  std::atomic<Index>& size_;
  Index count_ = 0;
  std::uint32_t held_[kRoom];
};

}  // namespace ck::cpu
